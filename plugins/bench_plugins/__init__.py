"""The built-in learners, kernels, losses and sequences. They use only bench_core's public names."""

TRUST_COMPILED = True  # the tests compare each of them, compiled, with its Python
NO_OWN_RANDOMNESS = True  # they draw only from the generators that the referee gives them
