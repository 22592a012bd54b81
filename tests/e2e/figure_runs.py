"""Runs to draw figures from, and how to read what a figure says."""

import xml.etree.ElementTree as xml

import pytest
from harness import permsea
from report_inputs import (
    GENES,
    SETS,
    preranked,
)

CHARTS = ["dot", "bar", "ridge", "curves", "network", "heatmap"]
AWKWARD = [
    "REACTOME_" + "_".join(["A_VERY_LONG_NAME_OF_WWW_MMM"] * 4),
    "W" * 90,
    "</text><script>&\"' ]]>",
    "Реакция на стресс, и ещё несколько слов, чтобы строка перенеслась",
    "not XML \uffff" + "é" * 1500,
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return preranked(tmp_path_factory.mktemp("plain"), "--no-report")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    members = [SETS["up"], SETS["up too"], SETS["down"], GENES[::20], GENES[1::20]]
    sets = dict(zip(AWKWARD, members, strict=True)) | SETS
    return preranked(tmp_path_factory.mktemp("awkward"), "--no-report", sets=sets)


def each(flag, values):
    return [word for value in values for word in (flag, value)]


def draw(run, out, kind, *flags):
    printed = permsea("report", run, "--out", out, "--figure", kind, *flags).stdout
    return xml.parse(printed.splitlines()[0]).getroot()


def of_class(figure, name):
    return figure.findall(f".//*[@class='{name}']")


def names(figure):
    return [" ".join(group.itertext()) for group in of_class(figure, "name")]


def words(figure):
    return " ".join("".join(text.itertext()) for text in figure.findall(".//{*}text"))
