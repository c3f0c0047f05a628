"""Every threshold of tracking, with its unit and what raising it gains and costs."""

from dataclasses import dataclass, field

from handcloud.fitting.energy import Weights
from handcloud.fitting.finger_search import Search
from handcloud.tracking.color_settings import ColorSettings


@dataclass(frozen=True)
class Settings:
    """Sigmas and areas are those of a hand of size 1. Log-odds are of a hand, unless stated."""

    color: ColorSettings = field(default_factory=ColorSettings)

    # Detection
    detect_seconds: float = 0.19
    """Between runs of the detector; half that unless all tracks are seen. More is cheaper, and
    finds new hands later."""
    start_score: float = 0.2
    """Of a proposal, from 0 to 1, to be observed. More is cheaper, and misses blurred hands."""
    detector_memory_seconds: float = 0.5
    """Over which its scores are averaged. More rides out its misses, and keeps phantoms longer."""

    # Score. The gains come from logistic regressions on simulated scenes, in which noise on the
    # presence stands in for an unfamiliar sensor.
    presence_gain: float = 0.55
    """Log-odds for each unit of the pose network's logit of a hand."""
    most_presence_logit: float = 9.0
    """Beyond it the logit tells nothing more, and must not outweigh the depth."""
    sigma_gain: float = 2.3
    """Log-odds lost for each unit of the logarithm of the mean sigma."""
    usual_sigma: float = 0.008
    """Metres of mean sigma that neither gain nor lose."""
    detector_gain: float = 0.85
    """Log-odds for each unit of the logit of the detector's score."""
    prior_log_odds: float = -0.6
    """Where all of those are neutral. More finds more hands, and more phantoms."""
    unexplained_per_log_odds: float = 0.001
    """Square metres of unexplained skin for each unit lost. More forgives wrong fingers."""
    most_unexplained: float = 0.002
    """Square metres that can count, since a thin held thing looks the same."""
    usual_misplaced: float = 6.0
    """Spheres in empty space that nine of ten true fits stay under."""
    misplaced_per_log_odds: float = 6.0
    """Spheres beyond those for each unit lost. More keeps hands that the depth contradicts."""
    enough_surface: float = 0.0045
    """Square metres on the model, which 19 of 20 simulated hands show. More drops border lumps,
    and hands that are entering."""
    scarcity_gain: float = 2.5
    """Log-odds lost for each unit of the logarithm of having less."""
    most_log_odds: float = 6.0
    """No evidence from simulation makes a real hand surer than 1 in 400."""
    support_seconds: float = 0.12
    """Over which a reported track's log-odds are averaged. More rides out a poor frame, and
    reports a vanished hand longer."""

    # Life cycle
    start_log_odds: tuple[float, ...] = (-3.5, -2.5, -1.5)
    """For a tentative track to get its first two rounds on both sides, and then its rivals. More
    is cheaper, and misses hands whose side, turn or size the detector had wrong."""
    refusal_seconds: float = 1.2
    """For which a hopeless proposal is not tried again; a nearer miss waits less. More is cheaper,
    and finds a vague hand later."""
    hopeless_log_odds: float = 4.0
    """Short of being confirmed, from which a proposal waits that long."""
    refusal_distance: float = 0.05
    """Metres within which a proposal is the same. More is cheaper, and blinds a neighbourhood."""
    refusal_score: float = 0.15
    """By which the detector's score must rise for it to be tried at once."""
    confirm_log_odds: float = 0.8
    """For a tentative track to get an ID. More gives fewer phantoms, and misses more hands."""
    sideless_log_odds: float = 1.2
    """That it needs besides if it shows no side at all, as lumps do; none if its side is sure."""
    usual_tips_outside: int = 3
    """Fingertips beyond the picture's border, of a hand that comes in sideways."""
    tip_outside_log_odds: float = 2.0
    """That a new hand loses for each further one. More takes fewer arms for hands, and finds a
    hand later whose wrist comes in first."""
    keep_log_odds: float = -1.5
    """Below it a track is lost. More ends phantoms sooner, and breaks up hard tracks."""
    return_log_odds: float = 0.0
    """For a lost track to come back. It is higher, as a lost track slides onto what hid it."""
    least_presence: float = 0.02
    """The pose network's chance below which nothing else can keep a track."""
    keep_lost_seconds: float = 0.6
    """For which a lost track waits. More keeps IDs through occlusions, and gives them to others."""
    uncertain_sigma: float = 0.014
    """Metres of mean sigma above which a track must compete with a fresh start from the detector.
    More is cheaper, and leaves a wrong pose longer."""
    replace_log_odds: float = 1.0
    """By which the fresh start must be better. Less lets equals take turns."""

    # Rivals
    doubtful_sigma: float = 0.008
    """Metres of mean sigma above which a new hand meets rivals. More is cheaper, and starts
    worse."""
    contest_sigma: float = 0.011
    """The same for a reported hand."""
    doubtful_contradiction: float = 0.8
    """Log-odds lost to the depth above which either does. More is cheaper, and mends less."""
    start_rivals: tuple[str, ...] = ("larger", "smaller", "further")
    """Those that a new hand meets at once, at one crop each."""
    track_rivals: tuple[str, ...] = (
        "larger",
        "further",
        "smaller",
        "clockwise",
        "reversed",
        "anticlockwise",
    )
    """Those that a reported hand meets in turn, at one crop a frame."""
    rival_size_step: float = 1.25
    """The factor between a rival's size and the track's: about what one crop can mend."""
    size_spread: float = 0.15
    """Of the logarithm of people's hand sizes. Less favours usual sizes over a child's."""
    vote_temperature: float = 1.5
    """Log-odds behind the best at which a rival's vote on the side counts 1/e. More evens them."""
    winning_lead: float = 1.0
    """Log-odds by which a rival wins, or loses. More is steadier, and mends later."""
    contest_seconds: float = 0.25
    """After which an undecided rival gives way to the next."""
    pause_seconds: float = 0.1
    """After a rival has lost; twice that after the second loss in a row, and so on. More is
    cheaper, and mends later."""
    longest_pause_seconds: float = 0.8
    """Up to which that grows."""

    # Association
    claim_distance: float = 0.04
    """Metres from a track's joint within which a proposal is of that hand. More is cheaper, and
    misses a hand that touches another."""
    same_joints_distance: float = 0.035
    """Metres of mean gap within which two tracks are one. More merges overlapping hands."""
    same_pixels_share: float = 0.6
    """Of one's mask that the other claims, above which they are one. More leaves duplicates."""
    return_distance: float = 0.25
    """Metres within which a new track continues a lost one. More follows quicker hands, and hands
    IDs to neighbours."""
    other_side_factor: float = 3.0
    """By which that distance counts more between tracks of different sides."""
    zone_margin: float = 0.03
    """Metres by which a proposal or a confirmed track may lie outside the zone. More stops a hand
    on the edge from blinking, and blurs the edge."""

    # Placing the cube
    velocity_share: float = 0.8
    """Of the last velocity, with which the cube moves on. More overshoots where a hand turns."""
    coast_seconds: float = 0.1
    """For which it does so while the hand is unseen. More strays from a hand that has stopped."""
    off_centre: float = 0.025
    """Metres from the cube's centre at which it is cut again. More is cheaper, and less exact."""
    off_axis: float = 0.45
    """The same for the sine of the hand's turn from pointing up."""
    upside_down: float = 0.25
    """The same for the part of its direction that points down."""

    # Side: log-odds of one side against the other
    side_gain: float = 0.6
    """For each unit of the network's logit; from a logistic regression on simulated scenes."""
    side_sigma_gain: float = 4.5
    """For each unit of the logarithm of the ratio of the two sides' mean sigmas."""
    unclear_side_log_odds: float = 1.0
    """The most that a view counts when those two cues disagree."""
    sure_side_log_odds: float = 2.5
    """Below which the other side is a rival. More costs time."""
    partner_log_odds: float = 1.0
    """For a new hand being the other of a sure one nearby. More mistakes two people's hands."""
    partner_distance: float = 0.8
    """Metres within which two hands are likely one person's."""
    side_hysteresis: float = 0.1
    """Against its side at which a reported track changes. More flickers less, and mends later."""
    side_memory_seconds: float = 0.5
    """Of a gap after which the evidence is gone, as it may be another hand."""
    side_view_seconds: float = 0.1
    """Over which checks are averaged into one view. More ignores a brief misleading one."""
    side_wear: float = 0.2
    """How fast a clear view wears down the contrary evidence, for each unit beyond sure. More
    mends a track that has jumped to another hand, and flips a right one."""
    side_check_seconds: float = 0.15
    """Between checks of a side that is unsure, contradicted or beside another hand."""
    sure_side_check_seconds: float = 0.39
    """Between checks of any other. More is cheaper."""

    # Size: multiples of the reference hand
    sizes: tuple[float, float] = (0.55, 1.45)
    """The least and greatest: a small child's, and a large adult's as a sensor swells it."""
    people: tuple[tuple[float, float], ...] = ((0.9, 0.065), (0.1, 0.25))
    """Shares of adults and of all others, with the spread of the logarithm of their hands' sizes.
    A wider one follows the readings further, with their bias."""
    size_hint_sigma: float = 0.0075
    """Metres of mean sigma at which a reading lies halfway to its cube's size, in simulation. More
    moves a wrong size more slowly."""
    size_error: float = 0.011
    """Of the logarithm of a sharp reading, in simulation. More keeps nearer the usual size."""
    size_error_power: float = 2.5
    """Of the hint's gain, by which a vague reading errs more. More heeds only the sharpest."""
    shared_size_error: float = 0.6
    """The share of that error's variance that all frames of one sensor have in common."""
    size_settles_seconds: float = 1.0
    """After which the bones hold. More gives a truer size, and bones that change for longer."""
    early_size_memory: float = 0.85
    """The share of the evidence that each frame keeps until then; it came from wrong cubes."""
    size_dead_band: float = 0.03
    """The share by which later evidence must differ. More keeps bones steadier, and wronger."""

    # Fit
    weights: Weights = field(default_factory=Weights)
    search: Search = field(default_factory=Search)
    steadiness: float = 20.0
    """Per square radian: the hold of the last angles. More is steadier, and makes fingers lag."""
    pose_memory_seconds: float = 0.15
    """Of a gap over which they lose that hold."""
    seen_angle_sigma: float = 0.1
    """Radians by which a finger that has just been hidden may differ from when it was seen."""
    finger_speed: float = 1.0
    """Radians a second by which that grows. More hands a hidden finger back to the network
    sooner."""

    # Filter
    slowest_gain: float = 0.08
    """The share of the way that a still hand moves in 1/30 s. More trembles, and settles sooner."""
    noise_sigmas: float = 2.0
    """A lag below this many standard deviations of the jitter is noise. More is steadier, and
    lags."""
    noise_correlation: float = -0.28
    """Of successive steps, up to which they are noise. More is steadier, and loses fast tremor."""
    motion_correlation: float = -0.05
    """From which they pass unfiltered."""
    correlation_seconds: float = 0.4
    """Over which it is averaged. More is steadier, and finds a tremor later."""

    # The reported visibility: log-odds that a joint is seen, from a logistic regression likewise
    visibility_gain: float = 0.85
    """For each unit of the network's logit."""
    shown_gain: float = 3.6
    """For each unit of the share of the fitted joint's outline that its skin fills in the depth."""
    shown_shares: tuple[float, float] = (0.33, 0.7)
    """The share that neither gains nor loses, and that beyond which it tells nothing more."""

    # The reported sigma
    model_sigma: float = 0.004
    """Metres by which real hands differ from simulated ones, which the network cannot know."""
    blur_share: float = 1.0
    """Of the palm's sigma, added to every joint: a sensor that blurs a hand also shifts it."""
    hidden_sigma: float = 0.003
    """Metres more for a hidden joint, as people need not keep the simulator's habits."""
    misplaced_sigma: float = 0.015
    """Metres added for a joint whose flesh lies wholly in empty space."""
    seen_sigma: float = 0.008
    """Metres by which a joint that has just been hidden may be off."""
    joint_speed: float = 0.08
    """Metres a second by which that grows, up to the network's own sigma."""
