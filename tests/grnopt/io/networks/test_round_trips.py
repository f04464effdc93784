import networkx as nx
import pandas as pd
import pytest

import grnopt
from grnopt import GrnoptError, Network, Rule, read_network
from grnopt.io.networks.names import is_identifier, stand_ins
from networks import AWKWARD, UNPRINTABLE, arbitrary_network

WITH_RULES = [".bnet", ".sbml", ".graphml"]


def rewritten(network, path):
    network.write(path)
    return read_network(path, network.noise)


@pytest.mark.parametrize("suffix", WITH_RULES)
@pytest.mark.parametrize("seed", range(12))
def test_names_rules_edges_and_signs_come_back(tmp_path, suffix, seed):
    network = arbitrary_network(seed, AWKWARD + UNPRINTABLE, size=[1, 6, 50][seed % 3])
    back = rewritten(network, tmp_path / f"network{suffix}")
    assert (back, back.genes) == (network, network.genes)
    pd.testing.assert_frame_equal(back.edges, network.edges)


@pytest.mark.parametrize("suffix", WITH_RULES)
def test_rates_and_inputs_come_back(tmp_path, suffix):
    rules = arbitrary_network(1, AWKWARD + UNPRINTABLE, size=50).rules | {
        "1 µM": Rule.input("1 µM")
    }
    rates = [1, 1e-7, *(1 / n for n in range(2, len(rules)))]
    back = rewritten(network := Network(rules, 0.1, rates), tmp_path / f"network{suffix}")
    assert back == network
    assert [gene for gene, rule in back.rules.items() if rule.is_input] == ["1 µM"]


@pytest.mark.parametrize("suffix", WITH_RULES)
@pytest.mark.parametrize(("wrong", "message"), [("half", "rate|holds rules"), ("25", "rate of A")])
def test_a_damaged_rate_is_refused(tmp_path, suffix, wrong, message):
    Network({"A": Rule([], [0])}, rates=0.25).write(path := tmp_path / f"network{suffix}")
    path.write_text(path.read_text().replace("0.25", wrong))
    with pytest.raises(GrnoptError, match=message):
        read_network(path)


@pytest.mark.parametrize("suffix", WITH_RULES)
def test_every_published_model_comes_back(shared, tmp_path, suffix):
    paths = sorted((shared / "models").iterdir())
    assert len(paths) == 17
    for network in map(read_network, paths):
        assert rewritten(network, tmp_path / f"network{suffix.upper()}") == network


def test_the_five_files_of_faures_model_agree(shared):
    def by_name(path):
        rules = read_network(path).rules
        plain = {gene: gene.removeprefix("v_").lower() for gene in rules}
        return {
            plain[g]: Rule([plain[r] for r in rule.regulators], rule.table)
            for g, rule in rules.items()
        }

    first, *others = map(by_name, (shared / "models").glob("*cellcycle*"))
    assert others == [first] * 4


def test_ginsims_sbml_agrees_with_its_bnet(shared):
    bnet, sbml = map(read_network, sorted((shared / "models").glob("davidich*")))
    assert bnet == sbml


@pytest.mark.parametrize("suffix", [".sif", ".csv", ".tsv"])
@pytest.mark.parametrize("seed", range(3))
def test_edge_lists_come_back_literal(tmp_path, suffix, seed):
    network = arbitrary_network(seed, AWKWARD, size=50)
    network.write(path := tmp_path / f"edges{suffix}")
    back = grnopt.read_edges(path)
    assert set(back.fillna(0).itertuples(False)) == set(network.edges.fillna(0).itertuples(False))
    with pytest.raises(GrnoptError, match="read_edges"):
        read_network(path)


def test_sif_lists_lone_genes_and_refuses_tabs(tmp_path):
    rules = {"a b": Rule(["=c"], [1, 0]), "=c": Rule([], [0]), "d": Rule([], [1])}
    Network(rules).write(tmp_path / "n.sif")
    assert (tmp_path / "n.sif").read_text() == "'=c\tinhibits\ta b\nd\n"
    with pytest.raises(GrnoptError, match="graphml"):
        Network({"a\tb": Rule([], [0])}).write(tmp_path / "n.sif")


def test_networkx_reads_our_graphml_but_its_own_holds_no_rules(tmp_path):
    network = arbitrary_network(0, AWKWARD, size=50)
    network.write(path := tmp_path / "n.graphml")
    assert set(nx.read_graphml(path).edges(data="sign")) == set(
        network.edges.fillna(0).itertuples(False)
    )
    nx.write_graphml(nx.path_graph(3, nx.DiGraph), path)
    with pytest.raises(GrnoptError, match="holds rules"):
        read_network(path)


def test_stand_ins_are_distinct_and_leave_good_names_alone():
    ids = stand_ins(AWKWARD + UNPRINTABLE)
    assert len(set(ids.values())) == len(ids)
    assert all(map(is_identifier, ids.values()))
    assert [ids[gene] for gene in ("HLA_A", "HLA-A", "TGFβ", "7157", "true")] == [
        *("HLA_A", "HLA_A_3", "TGFbeta_2", "g_7157", "g_true")
    ]


def test_unknown_suffixes_and_absent_files_are_named(tmp_path):
    with pytest.raises(GrnoptError, match=r"\.bnet"):
        arbitrary_network(0).write(tmp_path / "network.png")
    with pytest.raises(GrnoptError, match=r"absent\.bnet"):
        read_network(tmp_path / "absent.bnet")
    assert not list(tmp_path.iterdir())
