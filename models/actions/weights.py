"""The weights of the model of actions, as `benchmarks/actions.py DATA fit` prints them.

They were fitted on the daily counts that LLNL, Sandia and NIST publish of their repositories.
"""

# For issues and then for pull requests, each feature's weight in the logit of the mean share of
# openings, and in the log of that share's concentration.
WEIGHTS = {
    "constant": ((0.225, 3.149), (-0.039, 2.055)),
    "short_odds": ((0.212, 0.768), (0.09, -0.098)),
    "medium_odds": ((-0.242, -0.011), (-0.31, -0.792)),
    "long_odds": ((0.39, -1.072), (0.168, -2.564)),
    "surprise": ((0.053, 0.356), (-0.017, 0.338)),
    "excess": ((-0.271, -3.121), (-0.004, 0.263)),
    "excess_if_busy": ((-0.068, 0.207), (0.007, -0.709)),
    "events": ((-0.062, -0.028), (-0.001, 1.021)),
    "few_events": ((0.77, 1.572), (0.56, 1.072)),
    "past_events": ((0.022, 0.048), (0.007, 1.231)),
    "recent_backlog": ((-0.092, 0.018), (-0.24, -0.477)),
    "horizon": ((0.058, 0.343), (0.004, -0.085)),
    "never_closes": ((-0.132, 0.099), (0.07, 0.821)),
    "odds_if_never_closes": ((0.11, -0.81), (0.534, -2.248)),
}
