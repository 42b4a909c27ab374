import gzip
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._local import archives, image_store, node_size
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
        ("max_nodes", 7),
        ("max_nodes", 9),
        ("node_boot_delay", -1),
        ("node_idle_time", 0),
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


def test_a_kept_archive_loses_the_names_that_a_new_one_takes(tmp_path):
    old, gone = saved(tmp_path / "a.tar", ["x:1", "y:1"]), saved(tmp_path / "b.tar", ["z:1"])
    kept = image_store.keep_copies(archives.read_all([old, gone]), tmp_path / "kept")
    new = archives.read_all([saved(tmp_path / "c.tar", ["y:1", "z:1"])])
    (rest,) = image_store.still_current(kept, new)
    assert list(rest.names) == ["docker.io/library/x:1"]
    image_store.drop_other_copies([rest], tmp_path / "kept")
    assert [path.read_bytes() for path in (tmp_path / "kept").iterdir()] == [old.read_bytes()]


def test_a_size_is_the_same_however_it_is_written():
    assert {node_size.read_cpu(each, "node_cpu") for each in (0.5, ".5", " 500m ")} == {"500m"}
    assert {node_size.read_memory(each, "node_memory") for each in ("0.5Gi", "512Mi", 1 << 29)} == {"512Mi"}
    assert node_size.reserved("all", "all") == {}


@pytest.mark.parametrize("given", [0, -1, "half", "1e999", 100_000, "512MB", True, [1]])
@pytest.mark.parametrize("read", [node_size.read_cpu, node_size.read_memory])
def test_a_size_that_no_node_could_have_is_refused(read, given):
    with pytest.raises(InputError, match=r"the option must be .* this machine's"):
        read(given, "the option")
