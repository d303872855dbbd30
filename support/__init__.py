"""What tests, benchmarks and scripts share: builders of results and videos, rigs, and the suite's scorers."""
