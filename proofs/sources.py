"""The two documents that the library re-derives."""

from symstein.proving import Source

UNIT = Source("The James-Stein Estimator and Inadmissibility of the MLE")
BS2012 = Source("Brandwein and Strawderman (2012)")
