"""Small files in each format that a corpus may have, all with the same two paragraphs."""

import io
import json
import zipfile

import pyarrow as pa
from pyarrow import parquet

from polyseme.text.readers.reader import Reader

PARAGRAPHS = ["The river bank, in été.", "A loan from the bank."]

_OPEN_XML = "http://schemas.openxmlformats.org"
_WORD_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_OPEN_XML}/package/2006/content-types">'
    '<Override PartName="/word/document.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships"><Relationship Id="r1" '
    f'Type="{_OPEN_XML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
    "</Relationships>",
}
WORD_BODY = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in PARAGRAPHS)


def read(folder, name, content, **options):
    """Saves the content under that name, and reads it."""
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(Reader(**options).read(folder / name))


def texts(folder, name, content, **options):
    return [record.text for record in read(folder, name, content, **options)]


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part)
    return content.getvalue()


def word_file(body):
    spaces = (
        f'xmlns:w="{_OPEN_XML}/wordprocessingml/2006/main" xmlns:mc="{_OPEN_XML}/markup-compatibility/2006"'
    )
    document = b"<w:document %b><w:body>%b</w:body></w:document>" % (spaces.encode(), body)
    return zipped(_WORD_PARTS | {"word/document.xml": document})


def pdf_file(pages):
    """Each page is its lines of text, or None for a picture."""
    font = b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%b] /Count %d >>" % (kids, len(pages)),
    ]
    for lines in pages:
        shown = b" T* ".join(b"(%b) Tj" % line.encode("cp1252") for line in lines or [])
        drawn = b"BT /F 10 Tf 14 TL 50 700 Td %b ET" % shown
        if lines is None:
            drawn = b"BI /W 1 /H 1 /BPC 8 /CS /G ID x\nEI "
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font << /F %b >> >> "
            b"/Contents %d 0 R >>" % (font, len(objects) + 2),
            b"<< /Length %d >>\nstream\n%b\nendstream" % (len(drawn), drawn),
        ]
    content, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (
        len(objects) + 1,
        len(content),
    )
    return content + table + trailer


def parquet_file(columns, **options):
    parquet.write_table(pa.table(columns), content := io.BytesIO(), **options)
    return content.getvalue()


def conllu_lines(*tokens):
    """Each token is a comment, or its number, word and MISC column with spaces between them."""
    rows = (token if token.startswith("#") else [*token.split(), "_"] for token in tokens)
    lines = (row if isinstance(row, str) else "\t".join([*row[:2], *"_" * 7, row[2]]) for row in rows)
    return "\n".join(lines) + "\n\n"


def dump(*pages):
    names = "<namespace>Datei</namespace><namespace>Talk</namespace>"
    site = f"<siteinfo><namespaces>{names}</namespaces></siteinfo>"
    return f'<mediawiki xmlns="urn:export">\n{site}\n{"\n".join(pages)}\n</mediawiki>\n'


def wiki_page(markup, title="A", extra="<ns>0</ns>"):
    text = markup.replace("&", "&amp;").replace("<", "&lt;")
    return f"<page><title>{title}</title>{extra}<revision><text>{text}</text></revision></page>"


_GLUED = "SpaceAfter=No"
_TEXT_SAMPLES = {
    "a.html": '<!DOCTYPE html>\n<html>\n<head><meta charset="utf-8"><title>Banks</title></head>\n<body>\n'
    "<p>The river <b>bank</b>, in été.</p>\n<p>A loan from the bank.</p>\n</body>\n</html>\n",
    "tei.xml": '<?xml version="1.0" encoding="UTF-8"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">\n'
    "<teiHeader><fileDesc><titleStmt><title>Banks</title></titleStmt></fileDesc></teiHeader>\n<text><body>\n"
    '<p>The riv<lb break="no"/>er <hi>bank</hi>, in été.</p>\n<p>A loan from the bank.</p>\n'
    "</body></text>\n</TEI>\n",
    "a.conllu": conllu_lines(
        "# newdoc id = a", "1 The", "2 river", f"3 bank {_GLUED}", "4 ,", "5 in", f"6 été {_GLUED}", "7 ."
    )
    + conllu_lines("1 A", "2 loan", "3 from", "4 the", f"5 bank {_GLUED}", "6 ."),
    "a.vert": '<doc id="a">\n<s>\nThe\tDT\nriver\tNN\nbank\tNN\n<g/>\n,\t,\nin\tIN\nété\tNN\n<g/>\n.\t.\n'
    "</s>\n<s>\nA\tDT\nloan\tNN\nfrom\tIN\nthe\tDT\nbank\tNN\n<g/>\n.\t.\n</s>\n</doc>\n",
    "wiki.xml": dump(
        wiki_page("The [[river]] '''bank'''<ref>x</ref>, in{{nbsp}}été."), wiki_page(PARAGRAPHS[1], "B")
    ),
    "a.tsv": f'id\ttext\tnote\n1\t{PARAGRAPHS[0]}\t"a ""b""\nc"\n2\t{PARAGRAPHS[1]}\tx\n',
    "a.csv": f'id,text\n1,"{PARAGRAPHS[0]}"\n2,{PARAGRAPHS[1]}\n',
    "a.jsonl": "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in PARAGRAPHS),
}
SAMPLES = {name: text.encode for name, text in _TEXT_SAMPLES.items()} | {
    "a.docx": lambda: word_file(WORD_BODY.encode()),
    "a.pdf": lambda: pdf_file([[text] for text in PARAGRAPHS]),
    "a.parquet": lambda: parquet_file({"id": [1, 2], "text": PARAGRAPHS}),
}
