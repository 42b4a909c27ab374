import gzip
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._local import archives
from ansible_collections.scalebench.kube.plugins.module_utils._local.settings import Settings, check_name

from tests.support.images import to_oci, write_tar


def saved(path, tags, layer=b"layer" * 1000):
    manifest = [{"Config": "config.json", "RepoTags": tags, "Layers": ["layer.tar"]}]
    return write_tar(path, {"manifest.json": manifest, "config.json": {}, "layer.tar": layer})


@pytest.mark.parametrize("name", ["", "..", "a/b", "Upper", "-a", "a-", "a b", "a\n", "x" * 41])
def test_a_name_that_could_not_be_a_directory_or_a_label_is_refused(name):
    with pytest.raises(InputError, match="name"):
        check_name(name)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("nodes", 0),
        ("nodes", 9),
        ("metrics_resolution", 0),
        ("hpa_sync_period", float("nan")),
        ("cache", Path(__file__)),
        ("cache", Path("/var")),
    ],
)
def test_a_wrong_setting_is_refused_by_name(tmp_path, option, value):
    good = {
        "cache": tmp_path,
        "nodes": 8,
        "images": [],
        "route_out": False,
        "metrics_resolution": 1,
        "hpa_sync_period": 1,
    }
    Settings(**good)
    with pytest.raises(InputError, match=option):
        Settings(**good | {option: value})


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("app", "docker.io/library/app:latest"),
        ("app:1.0", "docker.io/library/app:1.0"),
        ("team/app", "docker.io/team/app:latest"),
        ("docker.io/app:1", "docker.io/library/app:1"),
        ("localhost/app:1", "localhost/app:1"),
        ("registry:5000/app", "registry:5000/app:latest"),
    ],
)
def test_names_are_completed_as_kubelet_completes_them(short, full):
    assert archives.qualified(short) == full


def test_a_gzipped_archive_is_read_and_handed_over_plain(tmp_path):
    plain = saved(tmp_path / "app.tar", ["app:1"]).read_bytes()
    (tmp_path / "app.tar").write_bytes(gzip.compress(plain))
    archive = archives.read(tmp_path / "app.tar")
    assert list(archive.names) == ["docker.io/library/app:1"]
    with archive.plain(tmp_path) as file:
        assert file.read() == plain


def test_an_oci_archive_needs_more_than_a_bare_tag(tmp_path):
    source = saved(tmp_path / "app.tar", [])
    assert archives.read(to_oci(source, tmp_path / "a.tar", "app:1")).names == {"docker.io/library/app:1": "app:1"}
    with pytest.raises(InputError, match="has no name"):
        archives.read(to_oci(source, tmp_path / "b.tar", "latest"))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: b"not a tar" * 100,
        lambda data: data[:4000],
        lambda data: gzip.compress(data)[:150],
        lambda data: data.replace(b'["layer.tar"]', b'["other.tar"]'),
        lambda data: data.replace(b'"Config"', b'"Gonfic"'),
    ],
)
def test_a_damaged_archive_is_refused(tmp_path, spoil):
    path = saved(tmp_path / "app.tar", ["app:1"])
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=r"app\.tar is not an image archive"):
        archives.read(path)


def test_two_different_images_cannot_share_a_name(tmp_path):
    first, second = saved(tmp_path / "a.tar", ["app:1"]), saved(tmp_path / "b.tar", ["docker.io/app:1"], b"other")
    assert len(archives.read_all([first, first])) == 2
    with pytest.raises(InputError, match="Both"):
        archives.read_all([first, second])
