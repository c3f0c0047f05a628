"""Networks with their constants worked out, ready to be rounded to FP16."""

import tempfile
from pathlib import Path

import onnx
import onnxruntime


def folded(path: Path) -> onnx.ModelProto:
    """With normalisation folded into the weights, as its variances can lie outside FP16's range."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder) / "folded.onnx")
        onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)
