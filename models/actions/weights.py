"""The weights of the model of actions, as `benchmarks/actions.py DATA fit` prints them.

They were fitted on the daily counts that LLNL, Sandia and NIST publish of their repositories.
"""

# For issues and then for pull requests, each feature's weight in the logit of the mean share of
# openings, and in the log of that share's concentration.
WEIGHTS = {
    "constant": ((0.318, 3.227), (0.01, 1.874)),
    "short_odds": ((-0.221, 0.631), (0.11, -0.02)),
    "medium_odds": ((-0.362, 0.147), (-1.107, 0.002)),
    "long_odds": ((0.401, -1.296), (0.506, 0.039)),
    "surprise": ((0.037, 0.367), (-0.019, 0.142)),
    "excess": ((-0.307, -3.171), (-0.009, 0.257)),
    "excess_if_busy": ((-0.048, 0.179), (0.008, 0.062)),
    "events": ((-0.056, -0.023), (0.0, 2.185)),
    "few_events": ((0.726, 1.478), (0.558, 0.908)),
    "past_events": ((-0.006, 0.124), (-0.007, 1.37)),
    "short_odds_if_large": ((0.228, 0.071), (-0.056, -0.023)),
    "medium_odds_if_large": ((0.118, -0.126), (0.595, -0.007)),
    "long_odds_if_large": ((-0.004, 0.151), (-0.211, 0.019)),
    "recent_backlog": ((-0.05, 0.114), (-0.243, -0.048)),
    "horizon": ((0.049, 0.335), (0.002, 0.331)),
    "never_closes": ((-0.168, 0.055), (0.045, 0.911)),
    "odds_if_never_closes": ((0.243, -0.722), (0.548, 0.029)),
}
