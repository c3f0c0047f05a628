"""FP16 copies of networks. TensorRT takes its precision from the ONNX file."""

from pathlib import Path

from onnxruntime.transformers.float16 import convert_float_to_float16

from handcloud.backends.folding import folded


def to_half(path: Path) -> bytes:
    """The ONNX network at `path`, computing in FP16 between float32 inputs and outputs."""
    return convert_float_to_float16(folded(path), keep_io_types=True).SerializeToString()
