"""SBML Level 3 with the qual package (Chaouiya et al. 2013), through python-libsbml."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any
from urllib.parse import quote, unquote

from ..errors import GrnoptError
from ..network import Network
from ..rule import Rule
from .markup import checked
from .mathml import evaluate, level, mathml
from .names import is_keyword, stand_ins
from .rules import input_rule, patterns_of, renamed, rule_from

_ENCODED_NAME = re.compile(r'<grnopt:gene [^>]*encodedName="([^"]*)"')


def _libsbml() -> Any:
    try:
        import libsbml
    except ImportError:
        raise GrnoptError("SBML needs python-libsbml: pip install 'grnopt[sbml]'.") from None
    return libsbml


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
    compartment.setId(f"{prefix}cell")
    compartment.setConstant(True)
    qual = model.getPlugin("qual")
    for number, (gene, rule) in enumerate(network.rules.items(), 1):
        _describe_species(qual.createQualitativeSpecies(), gene, ids[gene], compartment.getId())
        transition = qual.createTransition()
        transition.setId(f"{prefix}{number}")
        _describe_transition(transition, ids[gene], rule, [ids[r] for r in rule.regulators])
    return str(libsbml.writeSBMLToString(document))


def _describe_species(species: Any, gene: str, id_: str, compartment: str) -> None:
    species.setId(id_)
    species.setCompartment(compartment)
    species.setConstant(False)
    species.setMaxLevel(1)
    # BoolNet puts names in its rules, and libsbml does not escape what looks like an entity.
    if gene.isprintable() and not is_keyword(gene) and not re.search(r"&#?\w+;", gene):
        species.setName(gene)
    else:
        species.setName(id_)
        species.setAnnotation(
            f'<grnopt:gene xmlns:grnopt="urn:grnopt" encodedName="{quote(gene)}"/>'
        )


def _describe_transition(transition: Any, target: str, rule: Rule, regulators: list[str]) -> None:
    libsbml = _libsbml()
    signs = {1: libsbml.INPUT_SIGN_POSITIVE, -1: libsbml.INPUT_SIGN_NEGATIVE}
    for bit, regulator in enumerate(regulators):
        unsigned = libsbml.INPUT_SIGN_DUAL if rule.acts[bit] else libsbml.INPUT_SIGN_UNKNOWN
        edge = transition.createInput()
        edge.setId(f"{transition.getId()}_in_{bit}")
        edge.setQualitativeSpecies(regulator)
        edge.setTransitionEffect(libsbml.INPUT_TRANSITION_EFFECT_NONE)
        edge.setSign(signs.get(rule.directions[bit], unsigned))
    output = transition.createOutput()
    output.setQualitativeSpecies(target)
    output.setTransitionEffect(libsbml.OUTPUT_TRANSITION_EFFECT_ASSIGNMENT_LEVEL)
    transition.createDefaultTerm().setResultLevel(int(rule.table.all()))
    if any(rule.acts):
        term = transition.createFunctionTerm()
        term.setResultLevel(1)
        term.setMath(libsbml.readMathMLFromString(mathml(rule, regulators)))


def parse(text: str) -> dict[str, Rule]:
    libsbml = _libsbml()
    document = libsbml.readSBMLFromString(checked(text))
    # Published files break many of SBML's lesser rules. Only faults in the maths can mislead.
    for fault in map(document.getError, range(document.getNumErrors())):
        if fault.getCategory() == libsbml.LIBSBML_CAT_MATHML_CONSISTENCY and fault.isError():
            raise GrnoptError(f"Line {fault.getLine()}: {fault.getShortMessage()}.")
    qual = document.getModel() and document.getModel().getPlugin("qual")
    if not qual or not qual.getNumQualitativeSpecies():
        raise GrnoptError("This is not SBML-qual: it lists no qualitative species.")
    names = _names(list(qual.getListOfQualitativeSpecies()))
    rules: dict[str, Rule | None] = {}
    for transition in qual.getListOfTransitions():
        for output in transition.getListOfOutputs():
            target = output.getQualitativeSpecies()
            try:
                if target in rules:
                    raise GrnoptError("it has two transitions. Join them.")
                if output.getTransitionEffect() == libsbml.OUTPUT_TRANSITION_EFFECT_PRODUCTION:
                    raise GrnoptError("it is a Petri net's. Export a logical model.")
                rules[target] = _rule(transition)
            except GrnoptError as error:
                raise GrnoptError(f"The rule for {names.get(target, target)}: {error}") from None
    used = set(rules).union(*(rule.regulators for rule in rules.values() if rule))
    if unknown := sorted(used - names.keys()):
        raise GrnoptError(f"A transition names {unknown[0]!r}, which is no species. Declare it.")
    return renamed({id_: rules.get(id_) or input_rule(id_) for id_ in names}, names)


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
        encoded = _ENCODED_NAME.search(one.getAnnotationString())
        names[one.getId()] = unquote(encoded[1]) if encoded else one.getName() or one.getId()
    uses = Counter(names.values())
    return {id_: name if uses[name] == 1 else id_ for id_, name in names.items()}


def _rule(transition: Any) -> Rule | None:
    """None for an input: a transition with neither regulators nor terms."""
    libsbml, inputs = _libsbml(), list(transition.getListOfInputs())
    terms = list(transition.getListOfFunctionTerms())
    if not transition.isSetDefaultTerm():
        if inputs or terms:
            raise GrnoptError("it has no default term, so it is not fully specified. Add one.")
        return None
    meanings = {libsbml.INPUT_SIGN_POSITIVE: 1, libsbml.INPUT_SIGN_NEGATIVE: -1}
    signs = {edge.getQualitativeSpecies(): meanings.get(edge.getSign(), 0) for edge in inputs}
    # In the maths, an input's own id stands for its threshold.
    thresholds = {
        e.getId(): level(e.getThresholdLevel()) for e in inputs if e.isSetThresholdLevel()
    }
    patterns = thresholds | patterns_of(list(signs))
    bits = level(transition.getDefaultTerm().getResultLevel())
    for term in reversed(terms):  # where terms overlap, the first holds
        if not term.isSetMath():
            raise GrnoptError("one of its function terms has no maths. Add it.")
        holds = evaluate(term.getMath(), patterns)
        bits = bits & ~holds | level(term.getResultLevel()) & holds
    return rule_from(list(signs), bits, signs)
