import sys

import pytest

from grnopt import GrnoptError, Network, Rule, read_network
from networks import AWKWARD, UNPRINTABLE, arbitrary_network

DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1"
  xmlns:qual="http://www.sbml.org/sbml/level3/version1/qual/version1" qual:required="true"><model>
<qual:listOfQualitativeSpecies>
  <qual:qualitativeSpecies qual:id="a" qual:name="A" qual:maxLevel="1"/>
  <qual:qualitativeSpecies qual:id="b" qual:name="B"/>
</qual:listOfQualitativeSpecies>
<qual:listOfTransitions><qual:transition>
  <qual:listOfInputs>
    <qual:input qual:id="theta" qual:qualitativeSpecies="a" qual:thresholdLevel="1"/>
    <qual:input qual:qualitativeSpecies="b" qual:sign="negative"/>
  </qual:listOfInputs>
  <qual:listOfOutputs><qual:output qual:qualitativeSpecies="a"/></qual:listOfOutputs>
  <qual:listOfFunctionTerms><qual:defaultTerm qual:resultLevel="0"/>
    <qual:functionTerm qual:resultLevel="1">
      <math xmlns="http://www.w3.org/1998/Math/MathML">MATH</math>
    </qual:functionTerm>
  </qual:listOfFunctionTerms>
</qual:transition></qual:listOfTransitions></model></sbml>"""
A, B = "<ci>a</ci>", "<ci>b</ci>"


def apply(operator, *operands):
    return f"<apply><{operator}/>{''.join(operands)}</apply>"


@pytest.fixture
def read(tmp_path):
    def read(math=A, old="", new="", encoding="utf-8"):
        text = DOCUMENT.replace("MATH", math).replace(old, new)
        (tmp_path / "model.xml").write_bytes(text.encode(encoding))
        return read_network(tmp_path / "model.xml")

    return read


@pytest.mark.parametrize(
    ("attributes", "rule"),
    [
        ('qual:constant="true" qual:initialLevel="1"', Rule([], [1])),
        ('qual:constant="1" qual:initialLevel="0"', Rule([], [0])),
        ('qual:constant="true"', Rule(["B"], [0, 1])),
        ('qual:constant="false" qual:initialLevel="1"', Rule(["B"], [0, 1])),
    ],
)
def test_only_a_constant_species_with_a_level_is_fixed(read, attributes, rule):
    assert read(old='qual:name="B"', new=f'qual:name="B" {attributes}').rules["B"] == rule


@pytest.mark.parametrize(
    ("math", "expression"),
    [
        (apply("geq", A, "<ci>theta</ci>"), "A"),
        (apply("lt", A, "<cn>1</cn>"), "!A"),
        (apply("gt", A, B), "A & !B"),
        (apply("leq", A, B), "!A | B"),
        (apply("neq", '<cn type="integer">0</cn>', B), "B"),
        (apply("eq", A, B, "<cn>1</cn>"), "A & B"),
        (apply("xor", A, B, A), "B"),
        (apply("or", "<false/>", apply("and", "<true/>", apply("not", B), A)), "A & !B"),
        (apply("and"), "1"),
        pytest.param("<apply><not/>" * 1_999 + A + "</apply>" * 1_999, "!A", id="deep"),
    ],
)
def test_maths(read, math, expression):
    assert str(read(math)) == f"A = {expression}\nB = B"


def test_a_default_of_one(read):
    swapped = 'Term qual:resultLevel="1"/>\n    <qual:functionTerm qual:resultLevel="0"'
    original = 'Term qual:resultLevel="0"/>\n    <qual:functionTerm qual:resultLevel="1"'
    assert read(A, original, swapped).rules["A"] == Rule(["A", "B"], [1, 0, 1, 0], [0, -1])


def test_a_shared_name_gives_way_to_the_ids(read):
    assert read(A, 'name="B"', 'name="A"').genes == ("a", "b")


def test_utf16(read):
    assert read(A, "UTF-8", "UTF-16", "utf-16") == read()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((A, 'maxLevel="1"', 'maxLevel="2"'), "A has 3 levels"),
        ((A, 'resultLevel="1"', 'resultLevel="2"'), "level 2"),
        ((A, '<qual:defaultTerm qual:resultLevel="0"/>', ""), "no default term"),
        ((A, 'qualitativeSpecies="b"', 'qualitativeSpecies="c"'), "no species"),
        ((A, 'id="b"', 'id="a"'), "Two species"),
        ((A, "</sbml>", ""), "not well-formed"),
        ((A, "<sbml ", "<!DOCTYPE sbml><sbml "), "DOCTYPE"),
        ((A, "qual/version1", "other"), "not SBML-qual"),
        (("<ci>c</ci>",), "not among its inputs"),
        ((apply("plus", A, B),), "plus"),
        ((apply("and", A, "<nand/>"),), "Line 16"),
        (("",), "no maths"),
        (("<apply><not/>" * 100_000 + A + "</apply>" * 100_000,), "nested"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, arguments, message):
    with pytest.raises(GrnoptError, match=message):
        read(*arguments)


def test_the_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "libsbml", None)
    with pytest.raises(GrnoptError, match=r"grnopt\[sbml\]"):
        read()


@pytest.mark.parametrize("seed", range(3))
def test_libsbml_finds_no_fault_in_ours(tmp_path, seed):
    import libsbml

    rules = arbitrary_network(seed, AWKWARD + UNPRINTABLE, size=50).rules
    Network(rules | {"5-FU": Rule.input("5-FU")}, rates=0.5).write(tmp_path / "n.sbml")
    document = libsbml.readSBMLFromFile(str(tmp_path / "n.sbml"))
    document.checkConsistency()
    faults = map(document.getError, range(document.getNumErrors()))
    assert [fault.getMessage() for fault in faults] == []
    species = document.getModel().getPlugin("qual").getListOfQualitativeSpecies()
    assert {"HLA-A", "TGFβ", "ARG5,6"} < {one.getName() for one in species}
