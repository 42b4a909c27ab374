"""Reads the result of hpa_compare."""


def cells(result, name="decision_s", stage=2):
    return next(f["groups"] for f in result["comparison"]["figures"] if (f["figure"], f["stage"]) == (name, stage))


def outcomes(result):
    return [check["outcome"] for check in result["comparison"]["checks"] if check["figure"]]
