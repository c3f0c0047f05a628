"""PyPI has no tf2_msgs. Only bytes are sent and taken on its topics, so any unbounded type does."""

from std_msgs.msg import ByteMultiArray as TFMessage

__all__ = ["TFMessage"]
