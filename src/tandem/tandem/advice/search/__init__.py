"""The search for the primitive subformula that best tells two sets of attempts apart."""
