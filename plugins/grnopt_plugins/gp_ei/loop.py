"""The search loop."""

import numpy as np

import grnopt

from .acquisition import Choice, Forecast, ascend
from .algebra import cholesky, solve
from .menus import menus


def optimise(task, kernel, hint):
    explorer, genes = grnopt.Explorer(task, 100), menus(task, hint)
    candidate = task.start if hint else task.space.empty
    X, y, H, taken = [], [], [], []
    while True:
        y.append(task.evaluate(candidate)[0])
        X.append(candidate)
        own = [m.describe(candidate[None, m.columns]) for m in genes]
        H.append(sum(np.nan_to_num(o.hints[0], neginf=-1e3) for o in own))
        taken.append(np.sum([o.keys for o in own]))
        if not explorer.goes_on(1):
            return
        scores = np.array(y)
        keep = np.argsort(-scores, kind="stable")[:128]
        keep = keep[np.isfinite(scores[keep])]
        if len(keep):
            D, best = np.array(X)[keep], X[keep[0]]
            r = scores[keep] - np.array(H)[keep]
            scale = r.std() or 1.0
            offers = [m.offer(best[m.columns]) for m in genes]

            def corr(a, m):
                return np.exp(-((a[:, None] - D[:, m.columns]) ** 2).sum(2) / 4)

            a, b = (1.0, 0.1) if kernel == "per-gene" else (0.0, 1.0)
            own = np.array([corr(D[:, m.columns], m) for m in genes])
            upper = cholesky(a * own.sum(0) + b * own.prod(0) + 1e-6 * np.eye(len(D)))
            rows = np.vstack([corr(o.values, m) for o, m in zip(offers, genes)])
            starts = np.cumsum([0] + [len(o.keys) for o in offers])
            hints = np.nan_to_num(np.concatenate([o.hints for o in offers]), neginf=-1e3)
            G = len(genes)
            forecast = Forecast(
                (hints + (r.mean() - scores.max()) / G) / scale,
                np.full(len(rows), a + b / G),
                a * rows,
                b ** (1 / G) * rows,
                upper,
                solve(upper, (r - r.mean())[:, None] / scale).ravel(),
            )
            pick = starts[:-1] + [
                (o.values == best[m.columns]).all(1).argmax() for o, m in zip(offers, genes)
            ]
            ascend(
                forecast,
                Choice(starts, np.concatenate([o.keys for o in offers]), np.sort(taken)),
                pick,
            )
            candidate = np.concatenate([o.values[p] for o, p in zip(offers, pick - starts[:-1])])
        candidate = explorer.unseen(candidate[None])[0]
