"""Reads the metadata of a still picture that FFmpeg 5 does not report."""

import io
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Still:
    is_picture: bool = False  # else it is a film, or unreadable
    orientation: int = 1  # EXIF's number
    cmyk: bool = False
    profile: str | None = None  # the name of a colour profile other than sRGB
    more_pictures: bool = False  # pages, or a phone's depth map or gain map


def read_still(path: Path) -> Still:
    """Gives the defaults if Pillow cannot read the file, since FFmpeg may still be able to."""
    from PIL import ExifTags, Image  # late, as sound needs none of it

    with (
        warnings.catch_warnings(action="ignore"),
        suppress(Exception),  # Pillow raises many types for a damaged file
        Image.open(path, formats=["JPEG", "PNG", "TIFF", "WEBP"]) as image,
    ):
        paged = image.format == "TIFF" and getattr(image, "is_animated", False)
        return Still(
            is_picture=True,
            orientation=int(image.getexif().get(ExifTags.Base.Orientation, 1)),
            cmyk=image.mode == "CMYK",
            profile=_profile(image.info.get("icc_profile")),
            more_pictures=paged or "mp" in image.info,
        )
    return Still()


def _profile(icc: bytes | None) -> str | None:
    if not icc:
        return None
    from PIL import ImageCms

    try:
        name = ImageCms.getProfileDescription(ImageCms.ImageCmsProfile(io.BytesIO(icc))).strip()
    except (OSError, ImageCms.PyCMSError):
        return None  # a viewer ignores it too
    return None if "srgb" in name.lower() else name
