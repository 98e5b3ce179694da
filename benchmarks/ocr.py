"""How many words OCR reads exactly: `python benchmarks/ocr.py TEXT_FILE...`.

The first 400 words of each text are set in 10 points on A4, and made to look scanned: 200 dots to the inch, askew,
blurred, speckled and saved as a poor JPEG.
"""

import io
import resource
import sys
import tempfile
import time
from difflib import SequenceMatcher
from pathlib import Path
from xml.sax.saxutils import escape

import matplotlib
import numpy as np
import pypdfium2
from PIL import Image, ImageFilter
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph, SimpleDocTemplate

from offline_agent.folders import bundled

WORDS = 400


def scan(words: list[str], path: Path) -> None:
    typeset = io.BytesIO()
    style = ParagraphStyle("body", fontName="serif", fontSize=10, leading=13)
    SimpleDocTemplate(typeset).build([Paragraph(escape(" ".join(words)), style)])
    page = pypdfium2.PdfDocument(typeset.getvalue())[0].render(200 / 72).to_pil().convert("L")
    page = page.rotate(1.3, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.6))
    speckled = np.asarray(page) * 0.9 + np.random.default_rng(0).normal(10, 8, (page.height, page.width))
    Image.fromarray(speckled.clip(0, 255).astype(np.uint8)).save(path, quality=55)


def main(texts: list[Path]) -> None:
    sys.path.insert(0, str(bundled("sandbox") / "tools"))
    import documents

    registerFont(TTFont("serif", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf")))
    with tempfile.TemporaryDirectory() as folder:
        for text in texts:
            words, picture = text.read_text("utf-8-sig").split()[:WORDS], Path(folder, "scan.jpg")
            scan(words, picture)
            started = time.process_time()
            read = documents.read(picture).text.split()
            right = sum(
                match.size for match in SequenceMatcher(None, words, read, autojunk=False).get_matching_blocks()
            )
            print(f"{text}: {right} of {len(words)} words, in {time.process_time() - started:.1f} s of CPU time")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MiB")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
