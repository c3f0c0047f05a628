"""What is left on the disk when writing fails."""

import sys
from contextlib import contextmanager

import pytest
from posed_hands import frame_at, write

from handcloud import HandcloudError, Recorder, open_writer
from handcloud.outputs import FORMATS

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix's limits or links")


@contextmanager
def disk_of(size):
    import resource

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.fixture
def old(tmp_path):
    def old_file(suffix):
        (tmp_path / f"old{suffix}").write_text("mine")
        return tmp_path / f"old{suffix}"

    return old_file


@on_unix
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_full_disk_is_named_and_the_old_file_stays(old, suffix):
    path = old(suffix)
    write(path.with_stem("first"), [[]])  # imports write caches, which need room
    with (
        pytest.raises((OSError, HandcloudError), match=rf"old.*\{suffix}"),
        disk_of(200),
        open_writer(path, overwrite=True) as writer,
    ):
        for index in range(20):
            writer.write(index, frame_at(index / 30), [])
    assert path.read_text() == "mine"


@pytest.mark.parametrize("opener", [open_writer, Recorder])
@pytest.mark.parametrize("ending", [HandcloudError, KeyboardInterrupt])
def test_ctrl_c_replaces_an_old_file_and_an_error_keeps_both(old, opener, ending):
    path = old(".mcap")
    with pytest.raises(ending) as caught, opener(path, overwrite=True):
        assert path.read_text() == "mine"
        raise ending
    (new,) = (each for each in path.parent.iterdir() if b"MCAP" in each.read_bytes())
    if ending is KeyboardInterrupt:
        assert list(path.parent.iterdir()) == [path]
    else:
        assert path.read_text() == "mine"
        assert new.name in caught.value.__notes__[0]


@on_unix
def test_replacing_follows_a_link_and_keeps_the_mode(old):
    path = old(".csv")
    path.chmod(0o640)
    (link := path.with_stem("link")).symlink_to(path)
    with open_writer(link, overwrite=True):
        pass
    assert link.is_symlink() and path.read_text().startswith("frame,")
    assert path.stat().st_mode & 0o777 == 0o640
