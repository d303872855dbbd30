"""The tuned numbers of the temporal model, its cues and the clustering of people."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Log odds are in nats, and pixels are those of a picture 640 wide. A temper τ scales a cue's log-likelihood.
    A segment's weight is its length as a share of the longest.
    """

    # Who is who: priors
    new_face: float = -0.5  # log odds of one more person who is seen
    new_voice: float = -3.5  # and of one who is only heard
    new_voice_unfilmed: float = 0.3  # the same where no face shows at all
    new_voice_growth: float = 3.0  # which fall by this much for each factor of e in the time heard,
    new_voice_time: float = 45.0  # beyond so many seconds,
    new_voice_limit: float = 6.0  # and by at most this
    new_speaker: float = -0.5  # log odds that someone who is seen also speaks
    known_merge: float = -2.0  # that two people from earlier chunks are one
    share_prior: float = 4.0  # Dirichlet parameter of each person's share of the talk, in segments
    covered_mouth: float = -8.0  # log odds that a track's lips are hidden, so that their stillness says nothing
    voice_over: float = -3.0  # that an unseen voice is laid over the picture, so that its framing says nothing
    dubbing: float = 0.0  # the same where no face is in step with the sound
    extra_speaker: float = -100.0  # for each speaker beyond `--people`
    extra_person: float = -2.0  # for each person beyond it
    missing_person: float = -4.0  # and for each person short of it
    stay: float = 2.0  # that a segment has the speaker of one that it follows without a pause or a cut
    stay_frames: float = 10.0  # the pause over which that fades
    repeated: tuple[float, float] = (0.9, 0.96)  # cosines between which two voice embeddings become one sound
    max_known_weight: float = 6.0  # segments that a remembered voice counts as, since voices change

    # Who is who: sight
    even_distance: float = 0.34  # 1 − Bhattacharyya coefficient at which one person and two are equally likely
    brief_view: float = 0.12  # by which that grows for a view made of one look
    part_weight: float = 1.7  # nats for each unit of its logit, for each part
    even_geometry: float = 0.035  # the same two for the shape of the face
    geometry_weight: float = 0.4
    max_likeness: float = 8.0  # nats either way
    grey_distance: float = 0.15  # share of the even distance in black and white, where everyone looks more alike
    full_chroma: float = 0.2  # of the palest skin in colour footage
    other_light: float = 0.7  # difference in the skin's chroma at which appearance counts half
    linkage_temper: float = 0.5  # from near 0 for average linkage to 1 for the likeliest chain of views
    linkage_growth: float = 0.5  # power of the number of views by which the evidence between two groups grows
    unrecognised: float = -2.0  # likeness of any two tracks when appearance is turned off
    same_lips: tuple[float, float] = (0.3, 14.0)  # correlation that shows one mouth twice; nats for each unit more
    same_picture: float = 3.0  # likeness at which that much is enough
    chance_lips: float = 2.4  # correlation × √frames that two mouths may reach by chance
    rigid: float = 0.9  # deformation that a photograph does not reach
    min_life: tuple[float, float] = (0.42, 0.04)  # sum of the excess over it that a person shows: × √looks, × looks
    busy_lips: float = 0.25  # lip motion that a photograph does not reach
    min_talk: tuple[float, float] = (6, 0.2)  # frames of it that a person shows instead: at least, and a look
    doubtful_score: float = 0.7  # detector confidence that a false detection reaches
    min_clarity: float = 2.0  # sum of the excess over it that a face shows
    min_frames: int = 15  # that a person is seen for in all; a dissolve makes briefer faces

    # Who is who: segments
    on_screen: float = 1.7  # log odds that the speaker is the one large face in view rather than a given unseen person
    size_power: float = 2.0  # faces in view share that by this power of their heights
    small_face: float = 0.1  # share of the picture's height at which a lone face has half of it
    turned_yaws: tuple[float, float] = (45, 80)  # degrees of yaw over which a face's claim to it falls
    turned_claim: float = 0.25  # to this factor
    quiet: float = 0.3  # probability of speech below which lips show their level at rest
    rest_level: tuple[float, float] = (-2.15, 60)  # the usual one, and the frames that it counts as
    busy_margin: float = 0.45  # by which a segment's level must exceed it to speak for the face
    lip_excess: tuple[float, float] = (-1.5, 0.7)  # limits of that excess
    segment_lips: float = 3.0  # nats for each unit of it, over the longest segment
    in_step_gain: float = 1.5  # factor on a segment's sum of synchrony, where that is positive
    out_of_step_gain: float = 0.45  # and where it is negative
    unsure_gain: float = 0.9  # and either way, while no face is known to be in step
    same_local_speaker: float = 0.5  # nats for two segments that the segmentation network gives to one speaker
    other_local_speaker: float = 3.0  # and against two that it does not
    local_even: float = 0.15  # its agreement at which one speaker and two are equally likely
    owner_temper: float = 0.7  # of the scores, in a segment's posterior
    doubt: float = 0.9  # share of the way to an even chance that a decision moves where that posterior disagrees
    max_stroll: float = 1.5  # face heights; whoever moves further within a shot has no one signature
    place_model: tuple[float, float, float] = (0.012, 6, 3.0)  # the signatures' noise, directions and diversity

    # Dynamics. A chain has P(switch on), P(switch off) and P(on at first).
    speaking_chain: tuple[float, float, float] = (0.01, 0.02, 0.3)
    visible_chain: tuple[float, float, float] = (0.03, 0.005, 0.5)
    moving_chain: tuple[float, float, float] = (0.005, 0.04, 0.2)
    transition_prior: float = 50  # frames that those count as
    diffusion: tuple[float, float] = (0.1, 9.0)  # Λ₀, Λ₁ in px² a frame
    start_deviation: tuple[float, float] = (100.0, 400.0)  # √Ω in px, of someone in the shot and outside it
    reach: tuple[int, ...] = (1000, 20, 10)  # anyone may speak alone; two among the first 20, three among the first 10
    tolerance: float = 1e-3  # gain in the bound, a frame, below which EM stops
    vague_mouth: float = 25.0  # px of deviation beyond which a hidden mouth has no estimate

    # Cues, frame by frame
    detected: tuple[float, float] = (0.001, 0.97)  # P(a face is found), hidden and visible
    face_error: float = 2.0  # px, √Σ^Q at first
    motion_temper: float = 0.3
    motion_spread: float = 25.0  # px
    binaural_temper: float = 0.25
    point_shape: float = 2.0  # α of a point's gamma weight
    count_temper: float = 0.5
    count_floor: float = 0.01
    count_prior: tuple[float, float, float] = (0.42, 0.46, 0.12)  # taken out of the network's posterior
    third_voice: float = -0.5  # the network never reports three, so that state shares the class of two, at this cost
    pause_frames: int = 8  # the shortest pause that the level can show
    dead_power: float = 1e-4  # share of the loudest power within a second that is silence
    dead_odds: float = -3.0  # log odds that it adds for speech
    lip_temper: float = 0.35
    lip_span: int = 5  # frames over which lip motion is averaged
    lip_means: tuple[float, float] = (-2.6, -1.1)  # μ of its log, at rest and busy
    lip_deviation: float = 0.5  # σ
    lip_pause: float = 0.02  # ρ
    lip_fidget: float = 0.08  # the usual π
    lip_prior: float = 10.0  # tempered frames that the usual values count as
    lip_memory: float = 50.0  # and that earlier chunks count as, at most
    frozen_lips: tuple[float, float] = (0.003, 0.008)  # lip motion over half a second: frozen, and surely live
    prominence_temper: float = 0.05
    synchrony_temper: float = 0.8
    segment_temper: float = 0.4
    segment_anyone: float = 0.02  # share of a cue's items that may be anyone's
    voice_temper: float = 1.1  # over the longest segment
    voice_anyone: float = 1e-4
    mfcc_temper: float = 0.05
    mfcc_anyone: float = 0.1
    mfcc_components: int = 8  # G_V
    mfcc_relevance: float = 16.0  # vectors that the shared mean counts as
    signature_temper: float = 0.03
    signature_anyone: float = 0.3
    signature_prior: float = 6.0  # cells in each band that the pattern of all the sound counts as
    signature_loading: float = 0.003  # ε
    min_contrast: float = 3.0  # squared distance between two people's signatures below which they are not used
    spectrogram_temper: float = 0.01
    spectrogram_cost: float = 25.0  # nats a frame for each speaker, since a silent one costs the likelihood nothing
    spectrogram_limit: float = 100.0  # nats by which a frame may count against a state

    # Live
    live_caution: float = 6.0  # nats more against a new voice in a short window, where segments are cut off
    disagreement: tuple[float, float] = (1.0, 3.5)  # nats by which a direction fits worse: by chance, and plainly
    wrong_direction: float = 20.0  # nats against the face where it is plain, which must outweigh that caution
    right_direction: float = 3.0  # the most nats for a face whose direction fits
    live_sweeps: int = 2  # of EM in a short window
    live_merge_reviews: int = 3  # reviews in a row that must find two ids to be one
    live_voice_memory: int = 1500  # frames of a person's own speech over which what is remembered of them fades


TUNING = Tuning()
