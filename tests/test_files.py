import errno
import os
import resource
import stat
import threading

import pytest

from relrl import limits
from relrl.errors import InputError
from relrl.files import read_text, write_text

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs named pipes and permission bits")


def test_a_byte_order_mark_line_endings_and_stray_bytes_do_not_stop_reading(tmp_path):
    path = tmp_path / "windows.pl"
    path.write_bytes(b"\xef\xbb\xbfa.\r\nb.\r% caf\xe9\n")
    assert read_text(path) == "a.\nb.\n% caf\ufffd\n"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError) as raised:
        read_text(tmp_path / "missing.pl")
    assert str(raised.value) == f"{tmp_path / 'missing.pl'}: cannot read the file: {os.strerror(errno.ENOENT)}."


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    path = tmp_path / "large.pl"
    path.write_bytes(b" " * 2**20)
    assert len(read_text(path)) == 2**20
    path.write_bytes(b" " * (2**20 + 1))
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_text(path)


def test_writing_makes_the_folders_and_leaves_only_the_file(tmp_path):
    path = tmp_path / "new" / "folder" / "policy.pl"
    write_text(path, "old\n")
    write_text(path, "café\n")
    assert path.read_bytes() == b"caf\xc3\xa9\n"
    assert list(path.parent.iterdir()) == [path]


def test_writing_through_a_link_keeps_the_link(tmp_path):
    target, link = tmp_path / "policy.pl", tmp_path / "latest.pl"
    link.symlink_to(target)
    write_text(link, "new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")


@posix_only
def test_a_pipe_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["x" * 11], daemon=True).start()
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(pipe)


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "new")
        assert (reader.read(), pipe.is_fifo()) == ("new", True)


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_permissions(tmp_path, mode):
    write_text(path := tmp_path / "policy.pl", "old")
    path.chmod(mode)
    write_text(path, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


def test_a_read_only_file_is_not_rewritten(tmp_path, monkeypatch):
    write_text(path := tmp_path / "policy.pl", "old")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Permission bits do not stop the superuser.
    with pytest.raises(InputError, match=f"cannot write the file: {os.strerror(errno.EACCES)}"):
        write_text(path, "new")
    assert path.read_text() == "old"


def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path):
    path, limit = tmp_path / "policy.pl", resource.getrlimit(resource.RLIMIT_FSIZE)
    write_text(path, "old")
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limit[1]))
    try:
        with pytest.raises(InputError, match="cannot write the file: File too large"):
            write_text(path, "new" * 10)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
