"""Lab 5's photos: the rendered ones, an instructor's own, and the targets derived from them."""

import io
from random import Random

import numpy as np
import pytest
from PIL import Image

import reference
from data.lab5_photos import preparation
from data.lab5_photos.directory import (
    PhotoDirectoryError,
    create_cropped_dataset,
    read_directory,
    read_photo,
)
from data.lab5_photos.evaluation import Run, TargetRangeError, compute_targets
from neuronkit.lab5_photos import photos
from neuronkit.lab5_photos.dataset import DEFECTS, Dataset, decode_jpeg
from neuronkit.lab5_photos.photos import Photos
from neuronkit.lab5_photos.rendering.scenes import render_dataset
from neuronkit.lab5_photos.targets import DEFAULT_TARGETS, TARGETS_FILENAME
from neuronkit.lab5_photos.tools import jitter
from support import write_files

ORIENTATION_TAG, CAMERA_MAKE_TAG = 0x0112, 0x010F


def test_one_photo_in_twelve_has_exactly_one_defect():
    dataset = render_dataset(96, "test")
    assert dataset.defects.sum(axis=0).tolist() == [2, 2, 2, 2]
    assert dataset.defects.sum(axis=1).max() == 1
    assert {Image.open(io.BytesIO(jpeg)).size for jpeg in dataset.jpegs} == {(224, 224)}


def test_a_seed_gives_the_same_file_and_another_seed_other_photos(tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        render_dataset(48, seed).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert not {*Dataset.load(tmp_path / "a").jpegs} & {*Dataset.load(tmp_path / "c").jpegs}


@pytest.mark.parametrize("kept_bytes", [-1000, 0])
def test_photos_are_rendered_once_and_again_if_truncated(tmp_path, monkeypatch, capsys, kept_bytes):
    monkeypatch.setattr(photos, "DATA_DIRECTORY", tmp_path / "data")
    monkeypatch.setitem(photos.PHOTO_COUNTS, "training", 12)
    first = photos.load_or_render_dataset("training")
    assert "12/12" in capsys.readouterr().out
    assert list(photos.load_or_render_dataset("training").jpegs) == first.jpegs
    assert not capsys.readouterr().out
    [path] = photos.DATA_DIRECTORY.iterdir()
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert list(photos.load_or_render_dataset("training").jpegs) == first.jpegs


def test_an_instructors_photos_are_never_replaced_by_rendered_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(photos, "DATA_DIRECTORY", tmp_path)
    DEFAULT_TARGETS.save(tmp_path)
    with pytest.raises(OSError, match="unpack the handout again"):
        photos.load_or_render_dataset("training")


def test_jitter_transforms_each_photo_independently():
    batch = Photos.from_dataset(render_dataset(1, "test")).pixels([0] * 16)
    augmented = jitter(batch)
    assert augmented.shape == batch.shape
    assert len(augmented.unique(dim=0)) > 8


def create_image(seed, size=(90, 70)):
    return Image.frombytes("RGB", (6, 6), Random(seed).randbytes(108)).resize(size)


def write_photos(directory, count, categories=("hats", "shoes")):
    for category in categories:
        (directory / category).mkdir(parents=True)
        for index in range(count):
            image = create_image(f"{directory.name}{category}{index}")
            image.save(directory / category / f"{index}.jpg")
    return directory


def list_photos(photos_by_category):
    return [photo for category in photos_by_category.values() for photo in category]


def test_each_file_is_read_or_reported_as_skipped(tmp_path, capsys):
    hats = write_photos(tmp_path / "train", 4) / "hats"
    write_photos(tmp_path / "test", 1)
    create_image(1).save(hats / "A.JPEG")
    create_image(2).convert("P").save(hats / "b.PNG")
    create_image(3, (700, 40)).save(hats / "c.webp")
    create_image(4).convert("L").save(hats / "grey.jpg")
    create_image(5).convert("CMYK").save(hats / "print.jpg")
    (hats / "cut.jpg").write_bytes((hats / "0.jpg").read_bytes()[:700])
    write_files(hats, {"notes.txt": "hi", "empty.png": "", ".DS_Store": "", "._0.jpg": ""})
    create_image(6).save(tmp_path / "train" / "loose.jpg")
    split = read_directory(tmp_path)
    assert len(split.training["hats"]) + len(split.validation["hats"]) == 9
    lines = capsys.readouterr().out.splitlines()
    skipped = sorted(line.partition(":")[0].split("/")[-1] for line in lines)
    assert skipped == ["cut.jpg", "empty.png", "loose.jpg", "notes.txt"]


def test_photos_are_rotated_upright_and_lose_their_exif_data(tmp_path):
    exif = Image.Exif()
    exif.update({ORIENTATION_TAG: 6, CAMERA_MAKE_TAG: "Private Phone"})
    upright, path = create_image(0, (256, 256)), write_photos(tmp_path, 6) / "hats" / "0.jpg"
    upright.rotate(90).save(path, exif=exif, comment="Private comment", quality=95)
    assert np.abs(np.asarray(read_photo(path), int) - upright).mean() < 3
    for jpeg in create_cropped_dataset(read_directory(tmp_path).training, 48, Random(0)).jpegs:
        assert b"Private" not in jpeg
        assert not Image.open(io.BytesIO(jpeg)).getexif()


def test_transparency_becomes_white_and_16_bit_grey_stays_grey(tmp_path):
    Image.new("RGBA", (30, 30), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    Image.fromarray(np.full((30, 30), 128 * 256, np.uint16)).save(tmp_path / "grey.png")
    assert read_photo(tmp_path / "clear.png").getpixel((9, 9)) == (255, 255, 255)
    assert read_photo(tmp_path / "grey.png").getpixel((9, 9)) == (128, 128, 128)


def test_a_resized_copy_of_a_training_photo_is_not_in_the_hidden_set(tmp_path, capsys):
    train, test = write_photos(tmp_path / "train", 4), write_photos(tmp_path / "test", 2)
    with Image.open(train / "hats" / "1.jpg") as original:
        original.resize((180, 140)).save(test / "shoes" / "copy.webp")
    assert len(list_photos(read_directory(tmp_path).hidden)) == 4
    assert "copy.webp: it is the same photo as train/hats/1.jpg" in capsys.readouterr().out


def test_category_directories_alone_are_split_into_three_disjoint_sets(tmp_path):
    split = read_directory(write_photos(tmp_path, 15))
    sets = [list_photos(part) for part in (split.training, split.validation, split.hidden)]
    assert all(sets)
    assert sum(map(len, sets)) == len({photo for part in sets for photo in part}) == 30


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({}, "at least two categories"),
        ({"": (9, ["hats"])}, "at least two categories"),
        ({"": (3, ["hats", "shoes"])}, "'hats' has 2 usable photos"),
        ({"train": (4, ["hats", "shoes"])}, "both train/ and test/"),
        ({"train": (4, ["hats", "shoes"]), "test": (1, ["hats"])}, "'shoes' has 4 .* 0 to hide"),
    ],
)
def test_an_unusable_directory_is_rejected_with_the_reason(tmp_path, layout, message):
    for name, (count, categories) in layout.items():
        write_photos(tmp_path / name, count, categories)
    with pytest.raises(PhotoDirectoryError, match=message):
        read_directory(tmp_path)


def test_only_a_wrong_product_shows_another_category_than_its_listing(tmp_path):
    for category, channel in {"green": 1, "red": 0}.items():
        (tmp_path / category).mkdir()
        for index in range(6):
            colour = np.roll([120 + 20 * index, 0, 0], channel).tolist()
            Image.new("RGB", (20, 20), tuple(colour)).save(tmp_path / category / f"{index}.png")
    dataset = create_cropped_dataset(read_directory(tmp_path).training, 96, Random(0))
    is_red = np.array([np.argmax(decode_jpeg(j, 1).getpixel((0, 0))) == 0 for j in dataset.jpegs])
    is_unmodified = ~dataset.defects[:, :3].any(axis=1)
    assert ((is_red != dataset.listed) == dataset.defects[:, 3])[is_unmodified].all()


def create_runs(*aps):
    return [Run(dict.fromkeys(["overall", *DEFECTS], ap), seconds=1) for ap in aps]


def test_targets_rise_from_above_the_baselines_to_below_the_worst_seed():
    targets = compute_targets(create_runs(0.3, 0.55), create_runs(0.98, 0.9))
    assert targets.overall == [0.65, 0.69, 0.73, 0.77, 0.81, 0.85]
    assert set(targets.per_defect.values()) == {0.81}
    with pytest.raises(TargetRangeError, match="Use more photos"):
        compute_targets(create_runs(0.3), create_runs(0.62))


@pytest.mark.parametrize("has_own_photos", [False, True])
def test_only_the_judge_gets_the_hidden_photos(tmp_path, monkeypatch, has_own_photos):
    (tmp_path / "seed.txt").write_text("a secret")
    monkeypatch.setattr(reference, "HERE", tmp_path)
    monkeypatch.setattr(preparation, "PHOTO_COUNTS", {"training": 12, "validation": 12})
    monkeypatch.setattr(preparation, "HIDDEN_COUNT", 12)
    monkeypatch.setattr(preparation, "measure_targets", lambda *_: DEFAULT_TARGETS)
    directories = [tmp_path / name for name in ("handout", "public", "secret")]
    for directory in directories:
        directory.mkdir()
    photo_directory = write_photos(tmp_path / "photos", 6) if has_own_photos else None
    preparation.prepare_data(*directories, None, photo_directory)
    handout, public, secret = ({path.name for path in item.iterdir()} for item in directories)
    targets = {TARGETS_FILENAME} if has_own_photos else set()
    assert public == {"training.album", "validation.album"} | targets
    assert secret == {"hidden.album"} | targets
    assert handout == (public if has_own_photos else set())
