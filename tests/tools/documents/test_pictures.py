import shutil
from datetime import datetime
from pathlib import Path

import pytest
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

TAKEN = datetime(2023, 7, 14, 18, 5, 9)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture
def pictures(tool):
    return tool("pictures")


def photo(name, taken="2023:07:14 18:05:09"):
    """Stored on its side, as a phone does. It is seen 200 wide and 400 high, and red at the top."""
    image, exif = Image.new("RGB", (400, 200), "blue"), Image.Exif()
    image.paste("red", (0, 0, 200, 200))
    exif.update({Base.Orientation: 6, Base.Make: "Maker", IFD.Exif: {Base.DateTimeOriginal: taken}})
    exif[IFD.GPSInfo] = {1: "N"}
    image.save(name, exif=exif.tobytes(), icc_profile=PROFILE)
    return name


def assert_kept(pictures, path, size):
    with Image.open(path) as image:
        red, _, blue = image.convert("RGB").getpixel((size[0] // 2, 2))
        exif = image.getexif()
        assert (image.size, red > blue, exif.get(Base.Orientation, 1)) == (size, True, 1)
        assert (exif[Base.Make], exif.get_ifd(IFD.GPSInfo), image.info["icc_profile"]) == ("Maker", {1: "N"}, PROFILE)
    assert pictures.date_taken(path) == TAKEN


def test_the_date_taken_is_the_camera_s_or_none(pictures):
    Path("a.txt").write_text("no picture")
    assert pictures.date_taken(photo("a.JPG")) == pictures.date_taken(photo("a.png")) == TAKEN
    assert pictures.date_taken(photo("b.jpg", "0000:00:00 00:00:00")) is pictures.date_taken("a.txt") is None
    with pytest.raises(FileNotFoundError):
        pictures.date_taken("c.jpg")


@pytest.mark.parametrize(
    ("arguments", "named", "path"),
    [
        ((100,), {}, "a.jpg"),
        (("25%", "small"), {}, "small/a.jpg"),
        (("small/b.webp", "50x900"), {}, "small/b.webp"),
        ((900, 100), {}, "a.jpg"),
        (((50, 100),), {"to": "b.png"}, "b.png"),
        ((), {"width": 50}, "a.jpg"),
    ],
)
def test_resizing_goes_by_how_a_photo_is_seen_and_keeps_its_data(pictures, arguments, named, path):
    assert pictures.resize(photo("a.jpg"), *arguments, **named) == Path(path)
    assert_kept(pictures, path, (50, 100))


def test_a_picture_that_fits_keeps_its_bytes(pictures):
    before = Path(photo("a.jpg")).read_bytes()
    assert pictures.resize("a.jpg", 400).read_bytes() == pictures.resize("a.jpg", 900, "out/").read_bytes() == before


@pytest.mark.parametrize(("name", "to"), [("a.jpg", "png"), ("a.png", ".JPG"), ("a.jpg", "tiff"), ("a.tif", "b.jpg")])
def test_converting_keeps_the_original_and_its_data(pictures, name, to):
    assert_kept(pictures, pictures.convert(photo(name), to), (200, 400))
    assert Path(name).exists()


def test_heic_is_read(pictures):
    # The same photo, as libheif writes it. The sandbox has no encoder to make it with.
    shutil.copy(Path(__file__).with_name("photo.heic"), "a.HEIC")
    assert pictures.date_taken("a.HEIC") == TAKEN
    with Image.open(pictures.convert("a.HEIC", "jpg", "out")) as image:
        red, _, blue = image.getpixel((100, 2))
        assert (image.size, red > blue, image.getexif().get(Base.Orientation, 1)) == ((200, 400), True, 1)
    assert pictures.date_taken("out/a.jpg") == TAKEN
    with pytest.raises(ValueError, match="save it as jpg"):
        pictures.resize("a.HEIC", 100)


@pytest.mark.parametrize(
    ("mode", "colour", "name", "to", "seen"),
    [
        ("RGBA", (0, 0, 0, 0), "a.png", "jpg", 255),
        ("I;16", 128 * 257, "a.tif", "jpg", 128),
        ("CMYK", (0, 0, 0, 255), "a.jpg", "png", 0),
    ],
)
def test_a_picture_looks_the_same_in_a_format_that_holds_less(pictures, mode, colour, name, to, seen):
    Image.new(mode, (8, 8), colour).save(name)
    with Image.open(pictures.convert(name, to)) as image:
        assert image.convert("L").getpixel((4, 4)) == pytest.approx(seen, abs=2)


def test_what_would_lose_something_is_refused(pictures):
    Image.new("L", (9, 9)).save("fax.tif", save_all=True, append_images=[Image.new("L", (9, 9))])
    with pytest.raises(ValueError, match="2 frames or pages"):
        pictures.resize("fax.tif", 4)
    with pytest.raises(FileExistsError):
        pictures.convert(photo("a.jpg"), photo("a.png"))
    with pytest.raises(ValueError, match="not a size"):
        pictures.resize("a.jpg", 0)
