"""Run a module's global constructors before its kernel, as OpenMP's plugin does."""

from collections.abc import Sequence
from typing import Any

from redlab.compilers.kernel import CONSTRUCTOR_SWITCH
from redlab.compilers.openmp.environments import DEVICE_ENVIRONMENT
from redlab.lockstep.checker import Checker, Outcome
from redlab.model.footprints import Attachment
from redlab.model.launch import Schedule, Shape
from redlab.model.launch_arguments import Argument, StructArgument, Symbol
from redlab.model.options import Options
from redlab.ptx import Module


class ConstructingChecker(Checker):
    """A checker that starts each launch on a fresh device, after one thread has run the constructors."""

    def launch(
        self,
        shape: Shape,
        arguments: Sequence[Argument],
        options: Options,
        schedule: Schedule,
        **settings: Any,
    ) -> Outcome:
        """Run the constructors and the kernel. If the constructors are not clean, only they run."""
        device = Attachment()
        first = self.construct(arguments, options, device, stop=settings.get("stop"))
        if first.report.verdict != "clean":
            return first
        settings["attachment"] = device
        outcome = super().launch(shape, arguments, options, schedule, **settings)
        outcome.report.findings += first.report.findings
        outcome.report.ignored += first.report.ignored
        outcome.report.output = first.report.output + outcome.report.output
        return outcome

    def construct(
        self, arguments: Sequence[Argument], options: Options, device: Attachment, **settings: Any
    ) -> Outcome:
        """Run the constructors on `device`. The user's symbols are left out: the host sets them later."""
        own: list[Argument] = [b"" for argument in arguments if not isinstance(argument, Symbol)]
        own += [a for a in arguments if isinstance(a, Symbol) and a.variable == DEVICE_ENVIRONMENT]
        own.append(Symbol(CONSTRUCTOR_SWITCH, StructArgument(b"\1")))
        one_thread = Shape((1, 1, 1), (1, 1, 1), 0)
        outcome = super().launch(
            one_thread, own, options, Schedule(), attachment=device, **settings
        )
        outcome.commit()
        return outcome


def checker_type(module: Module) -> type[Checker]:
    return ConstructingChecker if CONSTRUCTOR_SWITCH in module.variables else Checker
