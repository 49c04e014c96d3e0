"""The trusted part: theorems, the rules that make them, the deciders and the cited results."""
