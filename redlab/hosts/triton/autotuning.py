"""Check every configuration of an autotuned Triton kernel, since a GPU may choose any of them.

Triton tunes at the first launch with each key, and keeps its choice. So the configurations of that
launch are kept here. Each starts from the arrays as they were given. The last one that fits the GPU
stands for the winner: its results are the ones that stay.
"""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from triton.compiler.errors import CompileTimeAssertionFailure
from triton.runtime import driver
from triton.runtime.errors import OutOfResources, PTXASError

from redlab.compilers.triton.arguments import array_of
from redlab.hosts import reporting
from redlab.hosts.native.own_process import own_context
from redlab.hosts.triton.tuning_trials import SavedArrays, label_of, trying, unnoticed
from redlab.runtime import sessions
from redlab.runtime.host_findings import spoiled_by_tuning

_SKIPPED = (OutOfResources, CompileTimeAssertionFailure, PTXASError)  # as by Triton's autotuner


class _Cache(dict[Any, Any]):
    """A tuner's cache, which holds only what a GPU has timed. Clearing it clears ours too."""

    def __init__(self, *timed: Any) -> None:
        super().__init__(*timed)
        self.candidates: dict[Hashable, list[Any]] = {}

    def clear(self) -> None:
        super().clear()
        self.candidates.clear()


def run_every_configuration(tuner: Any, /, *args: Any, **keywords: Any) -> Any:
    launch = _Launch(tuner, args, keywords)
    if not isinstance(tuner.cache, _Cache):
        tuner.cache = _Cache(tuner.cache)
    candidates = tuner.cache.candidates
    key = launch.key()
    configs = candidates.get(key) if len(tuner.configs) > 1 else tuner.configs
    if configs is None:
        pruned = tuner.prune_configs(keywords)
        configs = launch.those_that_fit(pruned)
        if not keywords.get("warmup"):
            if len(pruned) > 1 and _is_capturing():
                raise RuntimeError(
                    "CUDA error: a kernel cannot be tuned while a graph is captured; launch it once before"
                )
            candidates[key] = configs
            if len(pruned) > 1:  # otherwise Triton times nothing
                return launch.tune(configs)
    *others, winner = configs
    for config in others:
        with launch.restoring(config), trying(config, is_on_copies=True):
            launch.run(config)
    return launch.run_winner(winner)


def _is_capturing() -> bool:
    stream = driver.active.get_current_stream()
    return bool(stream and own_context().queue(stream).capture)


class _Launch:
    def __init__(self, tuner: Any, args: Sequence[Any], keywords: dict[str, Any]) -> None:
        tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
        self._tuner = tuner
        self._args = args
        self._keywords = keywords
        self._named = tuner.nargs | keywords

    def key(self) -> Hashable:
        """The tuning key, as Triton makes it. Triton hashes a tensor by identity, which NumPy
        refuses.
        """
        tuner = self._tuner
        given = {name: value for name, value in self._named.items() if name in tuner.arg_names}
        values = [given[name] for name in tuner.keys if name in given]
        values = [id(value) if isinstance(value, np.ndarray) else value for value in values]
        dtypes = [str(value.dtype) for value in given.values() if hasattr(value, "dtype")]
        return sessions.current_gpu(), *values, *dtypes

    def those_that_fit(self, configs: Sequence[Any]) -> list[Any]:
        if len(configs) == 1:
            return list(configs)
        fitting = []
        refusals = []
        for config in configs:
            try:
                with self.restoring(config):
                    self._apply_hook_of(config)
                    self._launch(config, warmup=True)._init_handles()
            except _SKIPPED as refusal:
                refusals.append(refusal)
            else:
                fitting.append(config)
        if not fitting:
            raise refusals[0]
        return fitting

    def tune(self, configs: Sequence[Any]) -> Any:
        """Check every configuration.

        A GPU runs each one many times, on the very arrays, before the real launch.
        """
        winner = configs[-1]
        given = SavedArrays(self._named)
        spoiled = {}
        for config in configs:
            try:
                if names := self._changed_by_repeat(config, is_reported=config is not winner):
                    spoiled[label_of(config)] = names
            finally:
                given.restore()
        self._reset(winner)
        result = self.run_winner(winner)
        if spoiled:
            label, names = next(iter(spoiled.items()))
            reporting.report_finding(spoiled_by_tuning(self._tuner.base_fn, label, names))
        return result

    def run(self, config: Any) -> Any:
        self._apply_hook_of(config)
        return self._launch(config)

    def run_winner(self, config: Any) -> Any:
        self._tuner.best_config = config
        with trying(config):
            return self.run(config)

    @contextlib.contextmanager
    def restoring(self, config: Any) -> Iterator[None]:
        """Undo what the configuration's own hook does to the arrays."""
        before = SavedArrays(self._named if config.pre_hook else {})
        try:
            yield
        finally:
            before.restore()

    def _changed_by_repeat(self, config: Any, *, is_reported: bool) -> list[str]:
        """The arrays in which a run to time the configuration changes the real launch's result."""
        tuner = self._tuner
        named = self._named | config.all_kwargs()
        with unnoticed():
            if tuner.user_defined_pre_hook:
                self._apply_hook_of(config)
                tuner.pre_hook(named)
            else:  # in the order of the real launch, whose result this run's is compared with
                self._reset(config)
                self._apply_hook_of(config)
            # Triton's own hook after a run restores only what its own hook before it has saved.
            is_restored = not (tuner.user_defined_pre_hook or tuner.user_defined_post_hook)
            saved = SavedArrays({name: named[name] for name in tuner.restore_value if is_restored})
            with trying(config, is_reported=is_reported) as first:
                self._launch(config)
            once = SavedArrays(self._named)
            saved.restore()
            if tuner.user_defined_post_hook:
                tuner.post_hook(named, exception=None)
            self._reset(config)
            with trying(config, is_reported=False) as second:
                self.run(config)
        is_whole = all(report.is_complete for report in first.reports + second.reports)
        return once.changed() if is_whole else []

    def _reset(self, config: Any) -> None:
        if self._tuner.user_defined_pre_hook:
            self._tuner.pre_hook(self._named | config.all_kwargs(), reset_only=True)
            return
        for name in self._tuner.reset_to_zero:
            value = self._named[name]
            if getattr(value, "is_cuda", False):
                value.zero_()
            elif (array := array_of(name, value)) is not None:
                array[...] = 0

    def _apply_hook_of(self, config: Any) -> None:
        if conflicts := self._keywords.keys() & config.kwargs.keys():
            raise ValueError(f"Conflicting meta-parameters: {', '.join(sorted(conflicts))}.")
        if config.pre_hook:
            config.pre_hook(self._named | config.all_kwargs())

    def _launch(self, config: Any, **changes: Any) -> Any:
        return self._tuner.fn.run(*self._args, **self._keywords | changes, **config.all_kwargs())
