import os
import stat

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._files import holds, write_atomically, write_private


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(autouse=True)
def umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_a_file_is_replaced_only_by_new_content(tmp_path):
    path = tmp_path / "new/file"
    assert not holds(path, [])
    assert write_atomically(path, [b"a", b"b"])
    inode = path.stat().st_ino
    assert not write_atomically(path, [b"ab"])
    assert (path.stat().st_ino, mode(path), mode(path.parent)) == (inode, 0o644, 0o755)
    assert write_atomically(path, [b"ac"])
    assert [holds(path, pieces) for pieces in ([b"a", b"c"], [b"a"], [b"acd"])] == [True, False, False]
    assert list(path.parent.iterdir()) == [path]


def test_a_private_file_is_never_readable_by_others(tmp_path):
    path = tmp_path / "new/key"

    def pieces():
        yield b"secret"
        assert [mode(draft) for draft in path.parent.iterdir()] == [0o600]

    write_atomically(path, pieces(), private=True)
    path.chmod(0o644)
    write_private(path, "secret")
    assert (path.read_text(), mode(path), mode(path.parent)) == ("secret", 0o600, 0o700)


def test_a_write_that_fails_halfway_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")

    def pieces():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, pieces())
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_two_writers_at_once_do_not_mix(tmp_path):
    path = tmp_path / "file"

    def pieces():
        yield b"first, "
        write_atomically(path, [b"the other writer's longer content"])
        yield b"whole"

    write_atomically(path, pieces())
    assert path.read_text() == "first, whole"
