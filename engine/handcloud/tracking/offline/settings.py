"""The thresholds of offline tracking, with their units and what raising each gains and costs."""

from dataclasses import dataclass

from handcloud.tracking.offline.averaging import Variation


@dataclass(frozen=True)
class OfflineSettings:
    # Linking
    pairing_distance: float = 0.08
    """Metres within which the two surveys saw one hand. More merges hands that touch."""
    link_seconds: float = 1.0
    """Of a gap across which place, more than side, tells that a hand goes on."""
    link_distance: float = 0.06
    """Metres that a hand's centre may seem to move at once. More hands IDs to neighbours."""
    link_speed: float = 1.0
    """Metres a second that it may move beyond that."""
    longest_link: float = 0.3
    """Metres that it may move in all, unless a survey followed it."""
    same_size_ratio: float = 1.15
    """Within which a hand that comes back is the one that left. More mixes up people."""
    brief_seconds: float = 0.3
    """Both surveys must find a hand for this long, or one for twice that. More drops more false
    hands, and true ones that only pass."""
    least_log_odds: float = 1.5
    """That a hand reaches in its best frames. More drops more false hands, and blurred ones."""

    # Fitting again
    cubes: tuple[tuple[Variation, ...], ...] = (
        (Variation(1.0, -0.2), Variation(0.9, 0.4)),
        (Variation(1.0, 0.2), Variation(0.9, -0.4)),
        (Variation(1.05, 0.1), Variation(0.85, -0.2)),
        (Variation(1.05, -0.1), Variation(0.85, 0.2)),
    )
    """Those that are averaged, for each frame in turn. The first of each also judges the hand, so
    it is nearly plain. More are slower, and hardly more exact."""
    rival_distance: float = 0.02
    """Metres between the carried and the surveyed wrist or knuckles from which both are tried."""
    merit_temperature: float = 1.0
    """Log-odds by which one pass must lead to count e times the other. More averages more."""

    # Smoothing
    fill_seconds: float = 0.5
    """Of missing frames that are filled in. More invents more."""
    palm_acceleration: float = 0.3
    """Metres a second by which a calm palm's velocity wanders in a second. More smooths less."""
    finger_acceleration: float = 0.15
    """The same for a finger's joints against the palm."""
    motion_seconds: float = 0.1
    """Over which quicker motion is noticed, and then smoothed less."""
    motion_gain: float = 1.0
    """Of that motion's acceleration, which is allowed on top. More keeps snaps, and glitches."""
    tremor_seconds: float = 0.4
    """Over which a faint oscillation is told from noise. More is surer, and misses short ones."""
    tremor_correlations: tuple[float, float] = (-0.1, 0.15)
    """Of one step with the next, at which none and all of it is kept. Noise has −0.5, and a tremor
    of 7 Hz has 0.1. More is steadier, and loses quick tremors."""
    jitter_gain: float = 3.0
    """Times a fit's jitter, at which its sigma is capped: a steady error is no reason to smooth.
    More is steadier, and flattens faint motion."""
    hidden_factor: float = 5.0
    """By which a hidden joint's sigma counts more. More trusts the frames before and after."""
    filled_speed: float = 0.1
    """Metres a second by which a filled joint's sigma grows away from the measured frames."""
