"""Many runs of inference on a clip that is decoded once."""

from talkspot import save
from talkspot.features.extractor import FeatureExtractor
from talkspot.inference.infer import infer
from talkspot.inference.registry import SpeakerRegistry
from talkspot.media.decode import decode
from talkspot.pipeline.builder import ResultBuilder
from talkspot.vision.eye import Eye


def whole_chunk(recording, networks):
    extractor = FeatureExtractor(Eye(networks), recording.channels, 0)
    for item in decode(recording):
        extractor.feed(item)
    extractor.finish()
    return extractor.take(extractor.ready)


def write_trial(recording, observations, settings, folder):
    registry, builder = SpeakerRegistry.empty(settings), ResultBuilder()
    builder.add_frames(infer(observations, registry, settings), 0, observations.sightings.cuts)
    folder.mkdir(parents=True)
    save(builder.result(recording, {}, (), registry.resolve), folder)
