import io
import os
import re
import subprocess
import tarfile

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._google.images.build_context import MAX_BYTES, Context


def folder(root, files):
    for name, content in ({"Dockerfile": "FROM scratch\n"} | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def packed(root):
    context = Context.of(str(root))
    return context.archive(context.digest())


def members(root):
    with tarfile.open(fileobj=io.BytesIO(packed(root))) as tar:
        return {member.name: member for member in tar if not member.isdir()}


@pytest.mark.parametrize(
    ("files", "uploaded"),
    [
        ({".dockerignore": "key"}, {".dockerignore", "app", "key"}),
        ({".git/config": ""}, {"app", "key"}),
        ({".gitignore": "key", ".git/config": ""}, {"app"}),
        ({".gitignore": "key", ".gcloudignore": "app\n.g*"}, {"key"}),
        ({".gitignore": "key", ".gcloudignore": ".g*\n#!include:.gitignore"}, {"app"}),
        ({".gitignore": b"\xef\xbb\xbfkey\r\napp  \r\n"}, set()),
    ],
)
def test_which_ignore_file_counts(tmp_path, files, uploaded):
    assert members(folder(tmp_path, {"app": "", "key": ""} | files)).keys() - {"Dockerfile"} == uploaded


@pytest.mark.parametrize(
    "patterns",
    [
        "*.log\n!keep.log",
        "build/\n!build/keep.log",
        "build/*\n!build/keep.log",
        "build/**\n!build/keep.log",
        "/a.log\nsrc/**/b.py",
        "*\n!Dockerfile\n!src\n!*.py",
        "*\n!Dockerfile\n!*/\n!*.py",
        "\\#odd\nna?ve *",
    ],
)
def test_the_files_are_those_that_git_would_add(tmp_path, patterns):
    names = ["a.log", "keep.log", "build/keep.log", "build/x/y", "src/a.log", "src/b.py", "src/x/b.py", "src/build"]
    folder(tmp_path, dict.fromkeys([*names, "#odd", "naive file"], "") | {".gitignore": patterns})
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    listed = subprocess.check_output(["git", "ls-files", "-zo", "-X", ".gitignore"], cwd=tmp_path, text=True)
    assert members(tmp_path).keys() == set(listed.split("\0")) - {"", ".gitignore"}


def test_the_archive_depends_on_content_alone(tmp_path):
    first = folder(tmp_path / "first", {"a": "1", "b/größe": "2"})
    second = folder(tmp_path / "second", {"b/größe": "2", "a": "1"})
    os.utime(second / "a", (5, 5))
    (second / "a").chmod(0o600)
    os.mkfifo(second / "pipe")
    assert packed(first) == packed(second)

    digests = {Context.of(str(second)).digest()}
    for change in (lambda a: a.write_text("3"), lambda a: a.chmod(0o700), lambda a: a.rename(second / "c")):
        change(second / "a")
        digests.add(Context.of(str(second)).digest())
    assert len(digests) == 4


def test_a_link_is_not_followed(tmp_path):
    root = folder(tmp_path / "app", {})
    (root / "up").symlink_to(folder(tmp_path / "private", {"key": "s3cret"}))
    assert {name: member.issym() for name, member in members(root).items()} == {"Dockerfile": False, "up": True}


def test_a_folder_that_changes_is_not_uploaded_under_its_old_digest(tmp_path):
    context = Context.of(str(folder(tmp_path, {"a": "1"})))
    digest = context.digest()
    (tmp_path / "a").write_text("2")
    with pytest.raises(InputError, match="changed while"):
        context.archive(digest)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({".gitignore": "key".encode("utf-16")}, "Save it as UTF-8"),
        ({".gitignore": "key".encode("utf-16-le")}, "Save it as UTF-8"),
        ({".gcloudignore": "#!include:.gitignore"}, ".gitignore: No such file"),
        ({".gitignore": "Docker*"}, "Dockerfile would not be uploaded"),
        ({".gitignore": "a\\"}, "no pattern"),
    ],
)
def test_a_wrong_folder_is_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Context.of(str(folder(tmp_path, files)))


def test_a_huge_folder_is_refused_unread(tmp_path):
    os.truncate(folder(tmp_path, {"disk.img": ""}) / "disk.img", MAX_BYTES * 100)
    with pytest.raises(InputError, match=r"reached at disk\.img"):
        Context.of(str(tmp_path))
