"""Opening a PDF in order to change it or copy from it."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pypdfium2
from documents import PICTURE_SUFFIXES
from pypdf import PdfReader, PdfWriter
from pypdf.constants import UserAccessPermissions as Permission
from pypdf.errors import PyPdfError
from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from writing.figures import figures_in
from writing.files import Pathlike, WritingError, read_source

rl_config.useA85 = 0  # It makes pictures a quarter larger, and slowly.
logging.getLogger("pypdf").setLevel(logging.ERROR)  # It warns of every flaw that it works around.


def drawable(path: Pathlike, data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise WritingError(f"{path} is locked with a password: save a copy without it first.") from error
        raise _damaged(path) from error


class OpenPdf:
    """A PDF that may be used for `purpose`. One that will be saved over must lose nothing by that."""

    def __init__(
        self, path: Pathlike, purpose: Permission = Permission.ASSEMBLE_DOC, *, in_place: bool = False
    ) -> None:
        self.path = path
        data = (
            pdf_of_picture(path)
            if Path(path).suffix.lower() in PICTURE_SUFFIXES and not in_place
            else read_source(path)
        )
        document = drawable(path, data)
        self.encrypted = pypdfium2.raw.FPDF_GetSecurityHandlerRevision(document) != -1
        self.signed = any(
            pypdfium2.raw.FPDFSignatureObj_GetContents(pypdfium2.raw.FPDF_GetSignatureObject(document, at), None, 0)
            for at in range(pypdfium2.raw.FPDF_GetSignatureCount(document))
        )
        if not pypdfium2.raw.FPDF_GetDocPermissions(document) & (purpose | Permission.MODIFY):
            raise WritingError(f"{path} is protected against such changes: ask its author for a copy that is not.")
        if in_place and (self.signed or self.encrypted):
            cause = "is signed, and a change would void that" if self.signed else "is encrypted, which would be lost"
            raise WritingError(f"{path} {cause}: put the result in a new file.")
        buffer = io.BytesIO(b"" if self.encrypted else data)
        if self.encrypted:  # With no password to open it. pypdf would need another library to decrypt it.
            document.save(buffer, flags=pypdfium2.raw.FPDF_REMOVE_SECURITY)
        document.close()
        with self.reading():
            self.reader = PdfReader(buffer)
            self.length = len(self.reader.pages)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """pypdf reads lazily, so damage can show in any later step, and as almost any error."""
        try:
            yield
        except WritingError:
            raise
        except (PyPdfError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise _damaged(self.path) from error

    def losses(self) -> list[str]:
        """What no changed copy can have."""
        return ["the digital signature"] * self.signed + ["the encryption"] * self.encrypted


def pdf_of_picture(path: Pathlike) -> bytes:
    """A picture, or each page of a TIFF, fills a page of its own shape, at most as large as A4."""
    canvas = Canvas(buffer := io.BytesIO(), invariant=True)
    for figure in figures_in(Path(path)):
        size = figure.fitted(*(A4 if figure.height >= figure.width else A4[::-1]))
        canvas.setPageSize(size)
        canvas.drawImage(ImageReader(io.BytesIO(figure.data)), 0, 0, *size, mask="auto")
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def _damaged(path: Pathlike) -> WritingError:
    return WritingError(f"{path} is damaged, or is not a PDF: get it again, or print it to a new PDF.")


def bytes_of(writer: PdfWriter) -> bytes:
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()
