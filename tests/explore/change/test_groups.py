import datetime

import pytest

from polyseme import InputError, OptionError
from polyseme.explore.change.groups import sort_into_groups
from polyseme.explore.dating.periods import checked_step
from polyseme.explore.reading import Reading


def groups_of(values, period=None, order=None):
    groups = sort_into_groups(
        Reading({"text": "", "Date": value} for value in values), "date", checked_step(period, order), order
    )
    return [groups.names[groups.of_unit[at]] if at >= 0 else None for at in groups.units]


@pytest.mark.parametrize(
    "typed",
    [
        *("1987-03-14", "1987/3/14", "19870314", "1987-03", "1987-03-14T23:30:00-05:00", "1987-03-14 10:00"),
        *(
            "14/03/1987",
            "3/14/1987",
            "14.03.1987",
            "01.03.1987",
            "14-03-1987",
            "03/1987",
            "3/14/1987 9:05 PM",
        ),
        *("14 March 1987", "March 14th, 1987", "14-Mar-1987", "mar. 1987", "Sat, 14 Mar 1987 10:00:00 EST"),
        *(
            "[14 March 1987?]",
            "March 3-5, 1987",
            "3 and 4 March 1987",
            "Mar 1987/8",
            "19870314T101500",
            31850,
            198703,
            "1987-03-14+01:00",
            "Sat 14.03.1987",
            542678400,
            "542678400000",
            datetime.date(1987, 3, 14),
            datetime.datetime(1987, 3, 1),
        ),
    ],
)
def test_dates_as_people_type_them(typed):
    assert groups_of([typed, "2001-01-01"], "month")[0] == "1987-03"


@pytest.mark.parametrize(
    "typed",
    [
        1850,
        1850.0,
        " 1850 ",
        "c. 1850",
        "ca.1850",
        "1850?",
        "[1850]",
        "1850s",
        "1850/51",
        "[185?]",
        "Spring 1850",
        "AD 1850",
        "3/4/1850",
    ],
)
def test_years_as_people_type_them(typed):
    assert groups_of([typed, 1851]) == ["1850", "1851"]


def test_unix_times_near_1970_take_the_unit_of_the_others():
    assert groups_of([5356800000, -631152000000], "month") == ["1970-03", "1950-01"]
    assert groups_of([-18489600, 631152000], "month") == ["1969-06", "1990-01"]
    assert groups_of([1850, 19870314, 1262304000, 1422304000], "year") == ["1850", "1987", "2010", "2015"]
    assert groups_of([1262304000, 1422304000, 1582304000000], "year") == ["2010", "2015", "2020"]


def test_the_period_suits_the_dates():
    assert groups_of(range(1800, 1900))[::99] == ["1800–1809", "1890–1899"]
    assert groups_of(range(1800, 1900), 25)[30] == "1825–1849"
    assert groups_of(["2020-01-05", "2020-02-01"]) == ["2020-01", "2020-02"]
    assert groups_of(["2020-01-01", "2021-01-01"]) == ["2020", "2021"]
    assert groups_of(["1900-1949", "1850-1899"]) == ["1900-1949", "1850-1899"]
    assert groups_of(["44 BC", "AD 14"]) == ["44 BC", "14"]


def test_spans_are_ordered_in_time_whatever_their_spelling():
    values = ["Autumn 1850", "1850 Q1", "Spring 1850", "1840's", "1840s", "1840–49"]
    groups = sort_into_groups(Reading({"text": "", "when": value} for value in values), "when", None, None)
    assert groups.names == ["1840's", "1850 Q1", "Spring 1850", "Autumn 1850"]


def test_one_clear_date_settles_the_order_of_the_others():
    assert groups_of(["03/04/1999", "25/12/1999"], "month") == ["1999-04", "1999-12"]
    assert groups_of(["03/04/1999", "12/25/1999"], "month") == ["1999-03", "1999-12"]
    assert groups_of(["03/04/1999", "05/06/1999"], "month", "day-first") == ["1999-04", "1999-06"]


def test_labels_and_missing_values():
    assert groups_of(["News", "news ", "May", None, "", float("nan")]) == [
        "News",
        "News",
        "May",
        None,
        None,
        None,
    ]
    assert groups_of([1850, "undated", "n.d.", 1851]) == ["1850", None, None, "1851"]
    assert groups_of([1, 102, 103]) == ["1", "102", "103"] and groups_of(["Nat", "Nan"]) == ["Nat", "Nan"]


@pytest.mark.parametrize(
    ("values", "period", "cause"),
    [
        (["03/04/1999", "05/06/1999"], "month", "record 1.*--date-order"),
        (["25/12/1999", "12/25/1999"], None, "record 2.*one order"),
        (["3/4/99", "5/6/98"], None, "no century"),
        ([1850, 1851, "185O"], None, "record 3: '185O' is not a date"),
        (["1850-02-30", "1851-01-01"], None, "not a date"),
        ([1850, 1851], "month", "no month"),
        ([1850, 1851], "decade", "only '1850–1859'"),
        ([f"a{number}" for number in range(5001)], "none", "limit is 5,000"),
        ([1850, 1851], "week", "--period is one of"),
        ([], None, "empty"),
        (["14 March 87", "15 May 88"], None, "no century"),
        (list(range(43831, 43900)), None, "spreadsheet's day"),
        ([f"14 mars {year}" for year in range(1900, 1950)], None, "not a date"),
    ],
)
def test_what_is_unclear_is_refused(values, period, cause):
    with pytest.raises((InputError, OptionError), match=cause):
        groups_of(values, period)


def test_nested_fields_and_file_names(tmp_path):
    nested = Reading([{"text": "", "meta": {"year": year}} for year in (1900, 1901)])
    assert sort_into_groups(nested, "meta.year", None, None).names == ["1900", "1901"]
    with pytest.raises(InputError, match="no field 'year', only text, meta"):
        sort_into_groups(nested, "year", None, None)
    for name in ("1900.txt", "1910.TXT"):
        (tmp_path / name).write_text("a\n")
    assert sort_into_groups(Reading(tmp_path), "file", None, None).names == ["1900", "1910"]
    assert sort_into_groups(Reading(tmp_path, id_field="file"), "file", None, None).of_unit.size == 2
    with pytest.raises(InputError, match="--id-field"):
        sort_into_groups(Reading(tmp_path, id_field="book"), "file", None, None)


def test_a_folder_for_each_period(tmp_path):
    for year in ("1850", "1900"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "a.txt").write_text("a\n")
    assert sort_into_groups(Reading(tmp_path), "folder", None, None).names == ["1850", "1900"]
    assert [passage.where() for block in Reading(tmp_path).index.blocks() for passage in block] == [
        "1850/a.txt, line 1",
        "1900/a.txt, line 1",
    ]


@pytest.mark.parametrize(
    ("names", "period", "groups"),
    [
        (["1790-Washington", "1801-Jefferson-1", "1790-Adams"], None, ["1790", "1801"]),
        (["speech_1987-03-14", "speech_19870502"], None, ["1987-03", "1987-05"]),
        (["1790-Washington", "1801-Jefferson"], "none", ["1790-Washington", "1801-Jefferson"]),
        (["austen_2020", "dickens_2020"], None, ["austen_2020", "dickens_2020"]),
        (["pg1342", "pg11", "pg84"], None, ["pg11", "pg84", "pg1342"]),
    ],
)
def test_a_date_in_a_files_name(tmp_path, names, period, groups):
    for name in names:
        (tmp_path / f"{name}.txt").write_text("a\n")
    assert sort_into_groups(Reading(tmp_path), "file", period, None).names == groups
