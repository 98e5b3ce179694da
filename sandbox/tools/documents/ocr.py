"""Reading a picture of text, with PaddleOCR's two models: one finds the lines, and the other reads each of them."""

import cmath
import importlib.metadata
import math
import os
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import contourpy
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .content import Block
from .layout import arrange
from .spans import Span

LONGEST_SIDE = 2600
"""Of a page, in pixels. A larger picture is read no better."""
# The finder's time and memory grow with the pixels that it is shown. This many are 116 to the inch on A4.
_FINDER_PIXELS, _FINDER_STEP = 1_300_000, 32
_INK, _SURE_LINE, _SURE_TEXT = 0.3, 0.5, 0.5
# The finder marks only the core of a line. Its makers grow that by this many times its area over its perimeter.
_GROWTH = 1.6
_LINE_HEIGHT, _WIDEST_LINE = 48, 4000
_MOST_THREADS = 4


@dataclass(frozen=True)
class _ScannedLine:
    """Points are complex numbers, so that turning one is a multiplication."""

    centre: complex
    direction: complex
    width: float
    height: float


def recognise(image: Image.Image) -> list[Block]:
    """The page may be askew, on its side or upside down."""
    outlines = _outlines(image)
    if not outlines:
        return []
    direction = _page_direction(outlines)
    lines = [_line(outline, direction) for outline in outlines]
    if _is_upside_down(image, lines):
        direction, lines = -direction, [replace(line, direction=-line.direction) for line in lines]
    spans = []
    for line in lines:
        text, confidence = _read(image, line)
        if text and confidence >= _SURE_TEXT:
            # Less the margin around the letters.
            at, across, down = line.centre / direction, max(line.width - line.height * 0.7, 1) / 2, line.height * 0.4
            spans.append(Span(text, at.real - across, at.imag - down, at.real + across, at.imag + down))
    return arrange(sorted(spans, key=lambda span: span.left))


@cache
def _model(name: str) -> Any:
    # Read when the library is loaded. It would otherwise try to report its use over the network.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(_MOST_THREADS, os.cpu_count() or 1)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The arena never gives memory back, and each line has another width.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3
    path = importlib.metadata.distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{name}_small.onnx")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _run(name: str, image: Image.Image) -> NDArray[np.float32]:
    """The models take planes of blue, green and red, from -1 to 1."""
    planes = np.asarray(image, np.float32).transpose(2, 0, 1)[None, ::-1] / 127.5 - 1
    return np.asarray(_model(name).run(None, {"x": planes})[0][0])


def _outlines(image: Image.Image) -> list[NDArray[np.complex128]]:
    scale = min(2, math.sqrt(_FINDER_PIXELS / (image.width * image.height)))
    width, height = (max(1, round(side * scale / _FINDER_STEP)) * _FINDER_STEP for side in image.size)
    # The border closes the outlines of lines that touch an edge.
    ink = np.pad(_run("det", image.resize((width, height), Image.Resampling.BILINEAR))[0], 1)
    found = []
    for points in map(np.asarray, contourpy.contour_generator(z=ink).lines(_INK)):
        (left, top), (right, bottom) = points.min(0).astype(int), points.max(0).astype(int) + 1
        inside = ink[top:bottom, left:right]
        # The outline of a hole runs the other way round.
        area = np.sum(points[:-1, 0] * points[1:, 1] - points[1:, 0] * points[:-1, 1]) / 2
        if area >= 6 and inside[inside > _INK].mean() >= _SURE_LINE:
            found.append((points[:, 0] - 0.5) * image.width / width + 1j * (points[:, 1] - 0.5) * image.height / height)
    return found


def _axis(outline: NDArray[np.complex128]) -> complex:
    """Twice the angle of the longer side, so that opposite directions are equal. Longer for a longer line."""
    return complex(np.mean((outline - outline.mean()) ** 2))


def _page_direction(outlines: list[NDArray[np.complex128]]) -> complex:
    """That of most of the text, whatever a stamp or a line in the margin does."""
    axes = np.array([_axis(outline) for outline in outlines])
    weights, angles = np.sqrt(np.abs(axes)), np.exp(1j * np.angle(axes))
    median = min(angles, key=lambda angle: float(np.abs(angles - angle) @ weights))
    return cmath.sqrt(median)


def _line(outline: NDArray[np.complex128], direction: complex) -> _ScannedLine:
    def fitted(along: complex) -> _ScannedLine:
        points = outline / along
        low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
        return _ScannedLine((low + high) / 2 * along, along, (high - low).real, (high - low).imag)

    # In a photo the lines are not parallel. A short one does not show its own direction.
    own = cmath.rect(1, cmath.phase(_axis(outline)) / 2)
    line = fitted(own if (own / direction).real >= 0 else -own)
    if line.width < 6 * line.height:
        line = fitted(direction)
    growth = _GROWTH * line.width * line.height / (line.width + line.height)
    return replace(line, width=line.width + growth, height=line.height + growth)


def _is_upside_down(image: Image.Image, lines: list[_ScannedLine]) -> bool:
    """Tries a few lines of middling length both ways up."""
    samples = sorted(lines, key=lambda line: abs(line.width / line.height - 8))[:4]
    as_found = sum(_read(image, line)[1] for line in samples)
    if as_found > 0.97 * len(samples):
        return False
    return sum(_read(image, replace(line, direction=-line.direction))[1] for line in samples) > as_found


def _read(image: Image.Image, line: _ScannedLine) -> tuple[str, float]:
    """The text, and the model's confidence in it."""
    size = (math.ceil(line.width), math.ceil(line.height))
    along, corner = line.direction, line.centre - complex(*size) / 2 * line.direction
    matrix = (along.real, -along.imag, corner.real, along.imag, along.real, corner.imag)
    strip = image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC, fillcolor="white")
    width = min(_WIDEST_LINE, max(16, round(_LINE_HEIGHT * line.width / line.height)))
    # The model was trained on strips that are filled up with grey.
    padded = Image.new("RGB", (max(width + 16, 96), _LINE_HEIGHT), (128, 128, 128))
    padded.paste(strip.resize((width, _LINE_HEIGHT), Image.Resampling.BILINEAR))
    chances = _run("rec", padded)
    best = chances.argmax(1)
    # It gives a letter for each few pixels: 0 stands for none, and a repeat is the same letter still.
    kept = (best != 0) & (best != np.r_[0, best[:-1]])
    text = "".join(_letters()[index] for index in best[kept])
    return text.strip(), float(chances.max(1)[kept].mean()) if text else 0.0


@cache
def _letters() -> list[str]:
    return ["", *_model("rec").get_modelmeta().custom_metadata_map["character"].rstrip("\n").split("\n"), " "]
