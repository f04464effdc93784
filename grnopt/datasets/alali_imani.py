"""The network and the prior of Alali and Imani (2022)."""

from grnopt._base.plugin import BNP
from grnopt.data.prior import Belief, Prior
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule
from grnopt.registry.lookup import get_model
from grnopt.topology.wiring import Wiring

_CELL_CYCLE = {
    "CycD": "+CycD",
    "Rb": "-CycD +p27 -CycE -CycA -CycB",
    "p27": "-CycD +p27 -CycE -CycA -CycB",
    "E2F": "-Rb +p27 -CycA -CycB",
    "CycE": "-Rb +p27 +E2F -CycE -CycA",
    "CycA": "-Rb +E2F +CycA -Cdc20 -Cdh1 -UbcH10",
    "Cdc20": "-Cdh1 +CycB",
    "Cdh1": "+p27 -CycA +Cdc20 -CycB",
    "UbcH10": "+CycA +Cdc20 -Cdh1 +UbcH10 +CycB",
    "CycB": "-Cdc20 -Cdh1",
}
_UNKNOWN = {
    "Rb": ["CycD"],
    "p27": ["CycE", "CycB"],
    "E2F": ["Rb"],
    "CycE": ["E2F"],
    "CycA": ["Cdc20", "UbcH10"],
    "Cdh1": ["p27"],
    "UbcH10": ["CycA", "Cdh1"],
}


def cell_cycle(noise: float = 0.1) -> Network:
    """The mammalian cell cycle of Fauré et al. (2006) in threshold form, with every bias -1/2,
    as Alali and Imani (2022) use it: 10 genes and 39 edges, of which 37 act."""
    model, rules = get_model(BNP), {}
    for gene, text in _CELL_CYCLE.items():
        words = text.split()
        signs = tuple(1 if word[0] == "+" else -1 for word in words)
        table = model.table(Wiring(0, tuple(range(len(words))), signs, 0), None)
        rules[gene] = Rule([word[1:] for word in words], table, signs)
    return Network(rules, noise)


def cell_cycle_prior() -> Prior:
    """That network with the ten edges unknown that Alali and Imani infer: 59,049 candidates."""
    beliefs = [
        Belief(regulator, target, None)
        if regulator in _UNKNOWN.get(target, ())
        else Belief(regulator, target, True, sign)
        for target, rule in cell_cycle().rules.items()
        for regulator, sign in zip(rule.regulators, rule.signs, strict=True)
    ]
    return Prior(beliefs=tuple(beliefs), others="absent")
