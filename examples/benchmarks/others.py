"""Two other programs for real genomes. Each gives a ranking."""

import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pandas as pd


def genie3(data, regulators):
    """A random forest for each standardised target, on the regulators in the same sample. It has
    100 trees, a tenth of GENIE3's default."""
    from sklearn.ensemble import RandomForestRegressor

    values, weights = pd.DataFrame(data.values, columns=data.genes), {}
    for target, y in (values / values.std()).items():
        x = values[[regulator for regulator in regulators if regulator != target]]
        forest = RandomForestRegressor(100, max_features="sqrt", random_state=0).fit(x, y)
        trees = (tree.tree_.compute_feature_importances(normalize=False) for tree in forest)
        weights[target] = pd.Series(sum(trees), x.columns)
    return pd.concat(weights, names=["target", "regulator"]).reset_index(name="gain")


def inferelator(data, regulators, known):
    """Activities from the known edges, and Bayesian best subsets on five bootstraps."""
    from inferelator import MPControl, inferelator_workflow

    samples = pd.Series([f"S{row}" for row in range(len(data.times))])
    follows = (pd.Series(data.series).diff() == 0) & ~data.steady
    sheet = {
        "condName": samples,
        "isTs": ~data.steady,
        "prevCol": samples.shift().where(follows),
        "del.t": pd.Series(data.times).diff().where(follows),
    }
    edges = known.assign(sign=known.sign.fillna(1))
    prior = edges.pivot_table("sign", "target", "regulator")
    with tempfile.TemporaryDirectory() as name, redirect_stdout(StringIO()):
        folder = Path(name)
        pd.DataFrame(data.values, samples, data.genes).to_csv(folder / "values.tsv", sep="\t")
        pd.DataFrame(sheet).to_csv(folder / "sheet.tsv", sep="\t", index=False, na_rep="NA")
        prior.reindex(index=data.genes, columns=regulators).fillna(0).to_csv(
            folder / "prior.tsv", sep="\t"
        )
        (folder / "regulators.tsv").write_text("\n".join(regulators))
        MPControl.set_multiprocess_engine("local")
        run = inferelator_workflow(regression="bbsr", workflow="tfa")
        run.set_file_paths(
            input_dir=name,
            expression_matrix_file="values.tsv",
            meta_data_file="sheet.tsv",
            tf_names_file="regulators.tsv",
            priors_file="prior.tsv",
            gold_standard_file="prior.tsv",
        )
        run.set_file_properties(expression_matrix_columns_are_genes=True)
        run.set_run_parameters(num_bootstraps=5)
        confidences = run.run().combined_confidences
    pairs = confidences.rename_axis(index="target", columns="regulator").stack()
    return pairs.reset_index(name="gain")
