"""The thresholds that several cameras add, each with its unit and what raising it does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RigSettings:
    least_log_odds: float = -1.0
    """Of the network's reading, for a view to join a better one. More leaves out vague views."""
    agreement: float = 0.04
    """Metres of mean gap within which two views show the same pose. More lets wrong views in."""
    outlier_sigmas: float = 2.0
    """From the others at which one view's joint counts half. More trusts a wrong finger."""
    sigma_floor: float = 0.002
    """Metres added to each view's sigma for errors of pose and clock. More evens the views."""
    depth_error: float = 0.007
    """Metres by which a camera's depth may be off over a whole hand. More places the hand where
    the lines of sight cross."""
    pose_error: float = 0.001
    """The same in any direction, from the camera's pose. More relies on the depth instead."""
    clock_error: float = 0.02
    """Seconds by which its frame may be mistimed. More does that along a quick hand's way."""
    shared_joint_error: float = 0.3
    """The share of a joint's variance that all of one view have in common. More lets a sharp view
    place the hand."""
    shared_error: float = 0.5
    """From 0 if views erred apart to 1 if they erred as one. More widens the fused sigma."""
    seen_through: float = 0.04
    """Metres behind a point from which a camera saw through it."""
    refuting_share: float = 0.8
    """Of a hand's joints that a camera must see through to deny it. More keeps phantoms."""
    displaced: float = 0.025
    """Metres from the other views' hand at which a clear view disagrees. More misses small bumps,
    and less blames a rough calibration."""
    clear_log_odds: float = 0.5
    """From which a view's reading is clear."""
    surface_check_seconds: float = 0.19
    """Between comparisons of the cameras' surfaces. More is cheaper."""
    surface_range: float = 1.2
    """Metres from a camera up to which they are compared. More blames depth that bends."""
    surface_gap: float = 0.015
    """Median metres between two cameras' surfaces, above which they are at odds. More misses
    small bumps, and less blames sensors that differ."""
    doubt_seconds: float = 0.7
    """Over which a camera's disagreement is averaged. More notices a bump later."""
    doubt_limits: tuple[float, float] = (0.3, 0.7)
    """The shares of that time below which a camera is used again, and above which it is not."""
