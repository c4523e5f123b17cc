"""XYZ text and label lists, as people and spreadsheets save them."""

import unicodedata

import numpy as np
import pytest

from earcore import read_scan
from earcore.errors import ReadError
from earcore.io import read_labels
from reading.writers import CLOUD, assert_same, lines

POINTS = CLOUD + np.array([0, 0, 1000])
NUMBERED = np.column_stack([np.arange(len(POINTS)), POINTS])
GROUPED = [[f"{value:,.4f}" for value in point] for point in POINTS]

XYZ = {
    "utf-16": ("X\tY\tZ\r\n" + lines(POINTS, separator="\t")).encode("utf-16"),
    "title and notes": "Scan of 2 May;;\n;;\nx;y;z\n" + lines(POINTS, separator=";").replace(".", ",") + ";;\nby Zoë;;",
    "quoted decimal commas": lines(POINTS, '"%.4f"', ",").replace(".", ","),
    "thousands": "".join(";".join(row) + "\n" for row in GROUPED),
    "european thousands": "".join(";".join(row) + "\n" for row in GROUPED).translate(str.maketrans(",.", ".,")),
    "spaced thousands": "".join(";".join(row) + "\n" for row in GROUPED).translate(str.maketrans(",.", "\u00a0,")),
    "three decimals": lines(POINTS, "%.3f", ";").replace(".", ","),
    "columns by name": "nx,Z,X,Y\n" + lines(NUMBERED[:, [0, 3, 1, 2]], separator=","),
    "cloudcompare": f"//X Y Z R\n{len(POINTS)}\n" + lines(NUMBERED[:, [1, 2, 3, 0]]),
    "pandas": ",x,y,z\n0,,,\n" + lines(NUMBERED, separator=",") + "9,,,\n",
    "empty background": "x,y,z\n" + ",,\n" * 5000 + lines(POINTS, separator=","),
    "numbered": "".join(f"{i} {x} {y} {z}\n" for i, (x, y, z) in enumerate(POINTS)),
    "colours": lines(np.column_stack([POINTS, np.full(POINTS.shape, 255)]), separator=", "),
    "nan first": "nan nan nan\n" * 500 + lines(POINTS).replace(".", ","),
    "old mac": lines(POINTS).replace("\n", "\r"),
    "metres in headings": "x (m) y (m) z (m)\n" + lines(POINTS / 1000, "%.9f"),
    "centimetres in a comment": "# Coordinates in centimeters\n" + lines(POINTS / 10),
}


@pytest.mark.parametrize("name", XYZ)
def test_xyz_text(name, put):
    assert_same(read_scan(put("a.csv", XYZ[name]), None if "metres" in name else "mm").points, POINTS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(POINTS, separator=",").replace(".", ","), "commas both separate"),
        (lines(POINTS, "%.2f", ",").replace(".", ","), "commas both separate"),
        ("x,y,z\n" + lines(POINTS, separator=",").replace(".", ","), "more values than its headings"),
        ("12;34;1,875\n13;34;1,876\n", "decimals or thousands"),
        ("1.5 2.5 3.5\n1.5 2.5 3.5\n1.5 2.O 3.5\n", "line 3: '2.O' is not a number"),
        ("1.5 2.5 3.5\n1.5 2.5 3.5\n1.5 2.", "line 3 is cut short"),
        ("(1.5),(2.5),3.5\n1.5,2.5,3.5\n", r"line 1: '\(1.5\)' is not"),
        ("9\n1.5 2.5 3.5\n", "states 9 points"),
        ("file,name\na.png,alice\n", "three numbers"),
    ],
    ids=lambda value: value[:20],
)
def test_unclear_xyz_text_is_refused(text, cause, put):
    with pytest.raises(ReadError, match=cause):
        read_scan(put("a.xyz", text), "mm")


LABELS = {
    "plain": "file,name\na/1.png,007\né 2.png,Zoë O'Neil\n",
    "excel": "\ufeffsep=;\r\nFile Name;Subject;\r\na\\1.png;007;\r\n;;\r\né 2.png;Zoë O'Neil;\r\n",
    "unicode text": "file\tname\r\na/1.png\t007\r\né 2.png\tZoë O'Neil".encode("utf-16"),
    "title": 'Ear study,,\n\nid,Name,Path\n1,"=""007""",a/1.png\n2, "Zoë O\'Neil", é 2.png \n',
    "no headings": "007,a/1.png\nZoë\u00a0O'Neil,é 2.png\n",
    "joined": "file,name\na/1.png,'007\nfile,name\na/1.png,007\né 2.png,Zoë O'Neil\n# the end\n",
}


@pytest.mark.parametrize("name", LABELS)
def test_label_lists(name, put):
    files = put("a/1.png"), put(unicodedata.normalize("NFD", "é 2.png"))
    first, second = read_labels(put("labels.csv", LABELS[name]))
    assert (first.name, second.name) == ("007", "Zoë O'Neil")
    assert first.path.samefile(files[0]) and second.path.samefile(files[1])


def test_other_columns_come_by_heading(put):
    (label,) = read_labels(put("a.csv", "File,Pit X\n1.png,3.5\n"), need_names=False)
    assert label.columns == {"file": "1.png", "pit_x": "3.5"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,name\n1.png,Zoë\n".encode("cp1252"), "line 2 is not UTF-8"),
        ("file,name\n1.png,Smith, John\n", "line 2: .*more cells"),
        ("file,name\n1.png,alice\n2.png,\n", "line 3: '2.png' has no name"),
        ("file,name\n1.png,alice\n1.png,bob\n", "line 3: .*listed earlier"),
        ('file,name\n1.png,"alice\n2.png,bob\n', "quotation mark"),
        ("file,side\n1.png,left\n", "file and name"),
        ("file,name,name\n1.png,a,b\n", "two columns"),
        ("file,name\n", "no files"),
    ],
)
def test_unclear_label_lists_are_refused(content, cause, put):
    with pytest.raises(ReadError, match=rf"labels\.csv: .*{cause}"):
        read_labels(put("labels.csv", content))
