from gaussib._learning.evaluate import evaluate_filters
from gaussib._learning.learn import learn_filter_path, learn_filters
from gaussib._learning.result import LearnedFilters

__all__ = ["LearnedFilters", "evaluate_filters", "learn_filter_path", "learn_filters"]
