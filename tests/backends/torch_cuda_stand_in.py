"""A strict stand-in for the parts of `torch.cuda` that the back end uses, on CPU tensors.

A capture records torch's operations with their tensors. Queued work runs only when an event is
waited for, and what a capture made holds NaN until it is replayed.
"""

import inspect
import threading
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


class _Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.steps = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        given = [each for each in tree_leaves(args) if isinstance(each, torch.Tensor)]
        shared = {each.untyped_storage().data_ptr() for each in given}
        made = tree_leaves(result)
        if all(_is_new_float(each, shared) for each in made):
            self.steps.append((partial(operation, *args, **kwargs or {}), made))
        return result


def _is_new_float(value, shared):
    is_float = isinstance(value, torch.Tensor) and value.is_floating_point()
    return is_float and value.untyped_storage().data_ptr() not in shared


@torch.autocast("cpu", enabled=False)  # a real graph holds kernels, which no setting changes
def _redo(steps):
    for operation, made in steps:
        for old, new in zip(made, tree_leaves(operation()), strict=True):
            old[...] = new


class Cuda:
    def __init__(self, monkeypatch):
        self.captures = self.replays = 0
        self._capturing, self._thread = False, threading.local()
        for name in ("Stream", "stream", "Event", "CUDAGraph", "graph"):
            monkeypatch.setattr(torch.cuda, name, self._checked(name))
        monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor: tensor)
        copy = torch.Tensor.copy_

        def queued_copy(target, source, non_blocking=False):
            assert non_blocking and not self._capturing
            self._thread.stream.queue.append(partial(copy, target, source))

        monkeypatch.setattr(torch.Tensor, "copy_", queued_copy)

    def _checked(self, name):
        """The arguments must suit the real one's signature."""
        signature = inspect.signature(getattr(torch.cuda, name))

        def call(*args, **kwargs):
            signature.bind(*args, **kwargs)
            return getattr(self, name)(*args, **kwargs)

        return call

    def Stream(self):
        return SimpleNamespace(device=torch.device("cpu"), queue=[])

    @contextmanager
    def stream(self, stream):
        before, self._thread.stream = getattr(self._thread, "stream", None), stream
        try:
            yield
        finally:
            self._thread.stream = before

    def Event(self, blocking):
        assert blocking
        recorded = []

        def synchronize():
            queue, count = recorded.pop()
            for _ in range(count):
                queue.pop(0)()

        return SimpleNamespace(
            record=lambda stream: recorded.append((stream.queue, len(stream.queue))),
            synchronize=synchronize,
        )

    def CUDAGraph(self):
        def replay():
            assert not self._capturing
            self.replays += 1
            self._thread.stream.queue.append(partial(_redo, graph.steps))

        graph = SimpleNamespace(replay=replay)
        return graph

    @contextmanager
    def graph(self, graph, stream, capture_error_mode):
        assert not self._capturing
        self._capturing, self.captures = True, self.captures + 1
        with self.stream(stream), _Recorder() as recorder:
            yield
        self._capturing, graph.steps = False, recorder.steps
        for _, made in graph.steps:
            for tensor in made:
                tensor.fill_(torch.nan)
