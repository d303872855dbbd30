"""The tuned numbers of face detection, tracking and shot detection."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Units: a face size is the longer side of a face's box. A match is the correlation of a head's pixels in two
    aligned pictures, and novelty is one minus their correlation since the last detection. A change is about the share
    of a picture that is new. A colour distance is what `colour_distance` returns.
    """

    # Which pictures are analysed
    min_interval: float = 0.028  # s between pictures; more than about 30 a second add nothing
    hurried_interval: float = 0.06  # s, the same while `Eye.hurry` is set
    hurried_slowdown: float = 3.0  # factor on every wait between network runs while it is set
    max_last_picture: float = 1.1  # s that the last picture of a video may be taken to last
    max_interpolation: float = 2.5  # frames; across a longer gap between pictures, faces hold still and then move

    # Shots and motion
    still_change: float = 0.004  # change below which no camera movement is estimated
    cut_change: float = 0.04  # the least change at a cut
    cut_ratio: float = 3.0  # a cut changes this many times more than the pictures around it
    sure_cut_change: float = 0.3  # change, after optical flow, that is a cut however much the neighbours change
    flash_wait: float = 0.09  # s to wait for the old picture to return: three pictures at most rates
    flash_ratio: float = 2.5  # it has returned if its change is this many times less than the flash's
    dissolve_pictures: int = 9  # pictures over which a dissolve is tested for
    dissolve_change: float = 0.25  # the least change from the first of them to the last
    dissolve_error: float = 0.15  # the middle one's distance from their mean, as a share of their distance
    same_face_match: float = 0.97  # match that two different faces do not reach, and so rules out a cut
    edge_discount: float = 0.3  # share of an edge's contrast that is not counted as motion while the camera moves
    motion_threshold: float = 0.12  # difference in a pixel that is motion, as a share of the picture's contrast
    motion_points: int = 12  # the most points reported for a picture

    # Detection
    min_score: float = 0.45  # detector confidence below which a detection is dropped
    new_track_score: float = 0.75  # detector confidence needed to start a track
    same_face_overlap: float = 0.6  # share of the smaller box that two boxes on one face have in common
    search_side: float = 2.2  # face sizes: the crop in which a known face is detected again
    search_radius: float = 0.75  # face sizes from the crop's centre within which a detection counts
    scan_interval: float = 0.38  # s between searches of the whole picture
    calm_scan_interval: float = 1.1  # s, the same while only tracked people move
    max_scan_interval: float = 3.3  # s, to which that grows while it stays so
    lost_scan_interval: float = 0.114  # s, the same while template tracking has lost a head
    body_width: float = 2.0  # box widths about a tracked head within which motion is that person's

    # Template tracking
    locked_match: float = 0.75  # match below which the head is lost until the detector finds it
    steady_match: float = 0.9  # match below which the detector runs early
    steady_ratio: float = 8.0  # it also does when 1 − match is this many times the track's average,
    steady_slack: float = 0.015  # plus this much
    max_warp: float = 0.25  # relative change of scale or shape between two pictures beyond which alignment failed
    recrop_shift: float = 0.08  # face sizes that a head may move before its crop is centred again
    outline_side: float = 1.35  # box sizes: the region that is aligned when no face shows
    max_drift: float = 0.1  # face sizes between template and detection beyond which the detection replaces it

    # When the networks run on a track
    min_check_interval: float = 0.1  # s between detections
    first_check_interval: float = 0.22  # s; the longest interval starts here and grows with the track's age
    max_check_interval: float = 0.9  # s
    check_novelty: float = 0.015  # novelty × s since the last detection that triggers the next
    min_mesh_interval: float = 0.25  # s between fits of the face mesh
    max_mesh_interval: float = 2.5  # s
    mesh_novelty: float = 0.04  # novelty × s since the last fit that triggers the next
    max_mesh_error: float = 0.25  # face sizes between the mesh's mouth and the detector's, or the fit is dropped
    look_interval: float = 0.4  # s between samples of a track's appearance

    # Matching detections to tracks: each of the next six is the difference that alone rules out a match
    locked_distance: float = 0.5  # face sizes
    lost_distance: float = 0.9  # face sizes, plus one for each second since the head was seen
    locked_growth: float = 0.6  # log of the ratio of sizes
    lost_growth: float = 0.4  # log of the ratio of sizes
    steady_colour: float = 0.28  # colour distance
    unsteady_colour: float = 0.17  # colour distance
    match_margin: float = 0.25  # cost by which a lost track must beat every other track to get a face
    colour_update: float = 0.2  # weight of a new detection in a track's running colours

    # Heads whose face does not show
    max_hidden: float = 3.0  # s after which a track that is out of sight ends
    max_turned_away: float = 20.0  # s that a head is tracked without a detection
    turned_away_ratio: float = 10.0  # and at most this many times as long as its face has been detected
    same_chest: float = 0.15  # colour distance below which the person is still where their face last showed
    other_chest: float = 0.25  # colour distance above which the template has slid off the person
    crowding_side: float = 1.8  # box sizes about such a head within which another head ends its tracking

    # Lips, appearance and liveness
    lip_sizes: tuple[float, float] = (16, 60)  # px of face size at which lips are unreadable, and fully readable
    lip_yaws: tuple[float, float] = (90, 50)  # degrees of yaw, likewise
    meshless_lip_quality: float = 0.5  # the highest lip quality, from 0 to 1, without a mesh
    better_portrait: float = 1.03  # factor in quality for which a track's portrait is taken again
    portrait_score_power: int = 8  # a covered face scores only 0.03 less than a clear one
    meshless_expression: float = 0.1  # of a portrait whose eyes were not measured: less than of shut ones
    exposure_share: float = 0.25  # share of a face's log lightness that is put down to the light, not the skin
    light_share: float = 0.8  # in histograms: share of the skin's unusual colour that is put down to the light
    black_level: float = 0.15  # share of the skin's level that is added to every pixel, to calm the colours of shadows
    photo_noise: float = 0.025  # √(1 − match) that noise and compression cause in a photograph at once
    photo_noise_with_time: float = 0.02  # added over 2 s
    photo_noise_with_motion: float = 0.09  # added as it moves by a fifth of its size


TUNING = Tuning()
