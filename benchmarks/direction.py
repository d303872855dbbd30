"""The supervised map's error on 0.4 s of speech, from directions and readers that it was not calibrated on."""

import numpy as np

from support.heads import calibrated, direction, ku100, room, tour
from talkspot.audio.binaural import binaural
from talkspot.localisation.sound_map import audible_excerpts


def errors(calibration, directions, responses, random):
    """(S, d) degrees, over every excerpt that has sound in both halves."""
    pair, place = tour(responses, range(5, 10), 1.2, random)
    features = binaural(pair)
    frames = audible_excerpts(features, len(place))
    found = direction(calibration.place_excerpts(features[frames.ravel()]))
    return np.abs(found - directions[place[frames[:, 0]], : found.shape[1]])


def surrey(name, azimuths):
    return np.column_stack([azimuths, 0 * azimuths]), [room(name, azimuth) for azimuth in azimuths]


def main():
    random = np.random.default_rng(0)
    known, between = np.arange(-45, 46, 10), np.arange(-40, 41, 10)
    maps = {name: calibrated(*surrey(name, known), random) for name in ("anechoic", "room_a", "room_c")}
    trials = [(name, maps[name], surrey(name, between)) for name in maps]
    trials.append(("room_a, with the anechoic map", maps["anechoic"], surrey("room_a", between)))
    directions, responses = ku100()
    ku100_map = calibrated(directions[::2], responses[::2], random)
    trials.append(("KU100, anechoic", ku100_map, (directions[1::2], responses[1::2])))

    print("| head and room | pieces | excerpts | azimuth: mean | median | elevation: mean | median |")
    print("|---|---|---|---|---|---|---|")
    for name, calibration, test in trials:
        error = errors(calibration, *test, random)
        cells = [f"{measure(angle):.2f}°" for angle in error.T for measure in (np.mean, np.median)]
        print("|", " | ".join([name, str(len(calibration.model.centres)), str(len(error)), *cells, "", ""][:7]), "|")


if __name__ == "__main__":
    main()
