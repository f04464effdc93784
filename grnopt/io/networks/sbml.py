"""SBML Level 3 with the qual package (Chaouiya et al. 2013), through python-libsbml."""

import re
from collections import Counter
from collections.abc import Container
from itertools import compress
from typing import Any
from urllib.parse import quote, unquote

from grnopt._base.errors import GrnoptError
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule, check_in_degrees

from .markup import checked
from .mathml import evaluate, level, mathml
from .names import is_keyword, stand_ins
from .rules import idle_edges, idle_signs, input_rule, network_from, patterns_of, rule_from

# Without one, libsbml adds a line, and its line numbers are off.
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
# BoolNet fails on a name that starts with a digit, and libsbml does not escape what looks like an
# entity.
_TROUBLESOME = re.compile(r"^[0-9]|&#?\w+;")


def _libsbml() -> Any:
    try:
        import libsbml
    except ImportError:
        raise GrnoptError("SBML needs python-libsbml: pip install 'grnopt[sbml]'.") from None
    return libsbml


def _annotate(element: Any, **notes: str) -> None:
    """One element holds the notes that are not empty: SBML allows a namespace only one."""
    if text := " ".join(f'{key}="{value}"' for key, value in notes.items() if value):
        element.setAnnotation(f'<grnopt:note xmlns:grnopt="urn:grnopt" {text}/>')


def _annotation(element: Any, key: str) -> str:
    found = re.search(f'<grnopt:note [^>]*{key}="([^"]*)"', element.getAnnotationString())
    return found[1] if found else ""


def render(network: Network) -> str:
    libsbml = _libsbml()
    document = libsbml.SBMLDocument(libsbml.QualPkgNamespaces(3, 1, 1))
    document.setPackageRequired("qual", True)
    model = document.createModel()
    ids = stand_ins(network.genes)
    # Ids are unique in the whole model, so no gene's may start with the prefix of the others.
    prefix = "tr_"
    while any(id_.startswith(prefix) for id_ in ids.values()):
        prefix += "_"
    model.setId(f"{prefix}model")
    compartment = model.createCompartment()
    compartment.setId(cell := f"{prefix}cell")
    compartment.setConstant(True)
    compartment.setSize(1)
    compartment.setUnits("dimensionless")
    qual = model.getPlugin("qual")
    for number, (gene, rule) in enumerate(network.rules.items(), 1):
        _describe_species(qual.createQualitativeSpecies(), network, gene, ids[gene], cell)
        transition = qual.createTransition()
        transition.setId(f"{prefix}{number}")
        _describe_transition(transition, ids[gene], rule, [ids[r] for r in rule.regulators])
    return str(libsbml.writeSBMLToString(document))


def _describe_species(
    species: Any, network: Network, gene: str, id_: str, compartment: str
) -> None:
    species.setId(id_)
    species.setCompartment(compartment)
    species.setConstant(False)
    species.setMaxLevel(1)
    plain = gene.isprintable() and not is_keyword(gene) and not _TROUBLESOME.search(gene)
    species.setName(gene if plain else id_)
    _annotate(
        species,
        encodedName="" if plain else quote(gene),
        input="true" if network.rules[gene].is_input else "",
        rate=str(rate) if (rate := float(network.rates[gene])) < 1 else "",
    )


def _describe_transition(transition: Any, target: str, rule: Rule, regulators: list[str]) -> None:
    libsbml = _libsbml()
    signs = {1: libsbml.INPUT_SIGN_POSITIVE, -1: libsbml.INPUT_SIGN_NEGATIVE}
    # AEON will not analyse a model with an input that has no effect.
    _annotate(transition, idleEdges=idle_edges(rule, regulators))
    for bit, regulator in compress(enumerate(regulators), rule.acts):
        edge = transition.createInput()
        edge.setId(f"{transition.getId()}_in_{bit}")
        edge.setQualitativeSpecies(regulator)
        edge.setTransitionEffect(libsbml.INPUT_TRANSITION_EFFECT_NONE)
        edge.setSign(signs.get(rule.directions[bit], libsbml.INPUT_SIGN_DUAL))
    output = transition.createOutput()
    output.setQualitativeSpecies(target)
    output.setTransitionEffect(libsbml.OUTPUT_TRANSITION_EFFECT_ASSIGNMENT_LEVEL)
    transition.createDefaultTerm().setResultLevel(int(rule.table.all()))
    if any(rule.acts):
        term = transition.createFunctionTerm()
        term.setResultLevel(1)
        term.setMath(libsbml.readMathMLFromString(mathml(rule, regulators)))


def parse(text: str) -> Network:
    libsbml = _libsbml()
    document = libsbml.readSBMLFromString(_DECLARATION + checked(text))
    # Published files break many of SBML's lesser rules. Only faults in the maths can mislead.
    for fault in map(document.getError, range(document.getNumErrors())):
        if fault.getCategory() == libsbml.LIBSBML_CAT_MATHML_CONSISTENCY and fault.isError():
            raise GrnoptError(f"Line {fault.getLine()}: {fault.getShortMessage()}.")
    qual = document.getModel() and document.getModel().getPlugin("qual")
    if not qual or not qual.getNumQualitativeSpecies():
        raise GrnoptError("This is not SBML-qual: it lists no qualitative species.")
    names = _names(list(qual.getListOfQualitativeSpecies()))
    check_in_degrees(transition.getNumInputs() for transition in qual.getListOfTransitions())
    rules: dict[str, Rule | None] = {}
    for transition in qual.getListOfTransitions():
        for output in transition.getListOfOutputs():
            target = output.getQualitativeSpecies()
            try:
                if target in rules:
                    raise GrnoptError("it has two transitions. Join them.")
                if output.getTransitionEffect() == libsbml.OUTPUT_TRANSITION_EFFECT_PRODUCTION:
                    raise GrnoptError("it is a Petri net's. Export a logical model.")
                rules[target] = _rule(transition, names)
            except GrnoptError as error:
                raise GrnoptError(f"The rule for {names.get(target, target)}: {error}") from None
    used = set(rules).union(*(rule.regulators for rule in rules.values() if rule))
    if unknown := sorted(used - names.keys()):
        raise GrnoptError(f"A transition names {unknown[0]!r}, which is no species. Declare it.")
    rates = {}
    for one in qual.getListOfQualitativeSpecies():
        # BoolNet's way to write a gene that is knocked out or over-expressed.
        fixed = one.isSetConstant() and one.getConstant() and one.isSetInitialLevel()
        keeps = rules.get(id_ := one.getId()) in (None, input_rule(id_))
        if keeps and fixed:
            rules[id_] = rule_from([], level(one.getInitialLevel()), {})
        elif keeps and _annotation(one, "input"):
            rules[id_] = Rule.input(id_)
        rates[id_] = _annotation(one, "rate") or "1"
    return network_from({id_: rules.get(id_) or input_rule(id_) for id_ in names}, names, rates)


def _names(species: list[Any]) -> dict[str, str]:
    """Each id's gene name: that of the species, or the id where that is absent or shared."""
    names = {}
    for one in species:
        if one.getId() in names:
            raise GrnoptError(f"Two species have the id {one.getId()!r}. Rename one.")
        if one.isSetMaxLevel() and one.getMaxLevel() > 1:
            raise GrnoptError(
                f"{one.getName() or one.getId()} has {one.getMaxLevel() + 1} levels. Convert the "
                "model to a Boolean one first."
            )
        encoded = _annotation(one, "encodedName")
        names[one.getId()] = unquote(encoded) or one.getName() or one.getId()
    uses = Counter(names.values())
    return {id_: name if uses[name] == 1 else id_ for id_, name in names.items()}


def _rule(transition: Any, species: Container[str]) -> Rule | None:
    """None for an input: a transition with neither regulators nor terms."""
    libsbml, inputs = _libsbml(), list(transition.getListOfInputs())
    terms = list(transition.getListOfFunctionTerms())
    if not transition.isSetDefaultTerm():
        if inputs or terms:
            raise GrnoptError("it has no default term, so it is not fully specified. Add one.")
        return None
    meanings = {libsbml.INPUT_SIGN_POSITIVE: 1, libsbml.INPUT_SIGN_NEGATIVE: -1}
    signs = {edge.getQualitativeSpecies(): meanings.get(edge.getSign(), 0) for edge in inputs}
    signs = idle_signs(_annotation(transition, "idleEdges"), species) | signs
    # In the maths, an input's own id stands for its threshold.
    thresholds = {
        e.getId(): level(e.getThresholdLevel()) for e in inputs if e.isSetThresholdLevel()
    }
    patterns = thresholds | patterns_of(list(signs))
    bits = level(transition.getDefaultTerm().getResultLevel())
    for term in reversed(terms):  # where terms overlap, the first holds
        if not term.isSetMath() or term.getMath().isUnknown():
            raise GrnoptError("one of its function terms has no maths. Add it.")
        holds = evaluate(term.getMath(), patterns)
        bits = bits & ~holds | level(term.getResultLevel()) & holds
    return rule_from(list(signs), bits, signs)
