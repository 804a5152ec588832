"""Fits the planner's weights to surveys, and writes them: fit_costs.py LOADS.csv...

Each file comes from `survey_routes loads`. The model is that of src/onetrip/planner/estimate.cpp.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.stats import gmean

ROOT = Path(__file__).parent.parent
WEIGHTS = ROOT / "src/onetrip/planner/weights.cpp"
PRIORS = ROOT / "results/survey/priors.csv"
ENTRY = re.compile(r'(\{"(\w+)", Resource::\w+, )([-.\de]+)\}')
SMOOTHNESS = 8
# The planner compares routes of one case, so an error that they share matters less.
SHARED_ERROR_WEIGHT = 0.5
# Holds a weight near its prior. With less, the fit is closer, but the search finds more of its errors.
INERTIA = 30

Floats = NDArray[np.float64]


class Survey:
    def __init__(self, paths: list[str], names: list[str]) -> None:
        launches = pd.concat(pd.read_csv(path).assign(file=path) for path in paths)
        self.route_of_launch = launches.groupby(["file", "entry"], sort=False).ngroup().to_numpy()
        self.routes = launches.drop_duplicates(["file", "entry"])
        self.case_of_route = self.routes.groupby(["file", "case"]).ngroup().to_numpy()
        self.measured = self.routes["microseconds"].to_numpy(dtype=float)
        self.loads = launches[names].to_numpy(dtype=float)
        self.repeats = launches["repeats"].to_numpy(dtype=float)
        self.exposed = launches["exposed"].to_numpy(dtype=float)
        self.resources = pd.get_dummies(pd.Series([name.split("_")[0] for name in names]), dtype=float)

    def estimates(self, weights: Floats) -> Floats:
        busy = (self.loads * weights) @ self.resources.to_numpy()
        fixed = self.resources.columns == "fixed"
        latency = self.resources.columns == "latency"
        busy[:, latency] += (self.exposed * busy[:, ~fixed & ~latency].sum(axis=1))[:, None]
        launches = busy[:, fixed].sum(axis=1) + np.linalg.norm(busy[:, ~fixed], SMOOTHNESS, axis=1)
        return np.bincount(self.route_of_launch, launches * self.repeats).astype(float)

    def errors(self, weights: Floats) -> Floats:
        errors: Floats = np.log(self.estimates(weights) / self.measured)
        shared = np.bincount(self.case_of_route, errors) / np.bincount(self.case_of_route)
        return np.asarray(errors - (1 - SHARED_ERROR_WEIGHT) * shared[self.case_of_route])

    def regret(self, weights: Floats) -> float:
        """The time of the routes that these weights choose, over that of the best surveyed."""
        cases = pd.DataFrame({"estimate": self.estimates(weights), "time": self.measured}).groupby(self.case_of_route)
        return float(gmean(self.measured[cases["estimate"].idxmin().to_numpy()] / cases["time"].min().to_numpy()))


def refit(source: str, paths: list[str]) -> str:
    """The text of weights.cpp with new values."""
    names = [name for _, name, _ in ENTRY.findall(source)]
    priors = pd.read_csv(PRIORS, index_col="name")["prior"][names].to_numpy()
    survey = Survey(paths, names)

    def residuals(weights: Floats) -> Floats:
        return np.concatenate([survey.errors(weights), INERTIA * (weights - priors) / (priors + 0.2)])

    fitted = least_squares(residuals, priors + 1e-6, bounds=(0, np.inf), loss="soft_l1", f_scale=0.05).x
    for label, weights in (("priors", priors), ("fitted", fitted)):
        print(f"{label}: error {np.std(survey.errors(weights)):.3f}, chosen over best {survey.regret(weights):.3f}")
    new = dict(zip(names, fitted, strict=True))
    return ENTRY.sub(lambda entry: f"{entry[1]}{round(new[entry[2]], 4):g}}}", source)


if __name__ == "__main__":
    WEIGHTS.write_text(refit(WEIGHTS.read_text(), sys.argv[1:] or sys.exit(__doc__)))
