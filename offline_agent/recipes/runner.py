"""The steps of a recipe in order, each with the values that it needs."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from offline_agent import review
from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.decisions import Decider
from offline_agent.agent.runtime.gate import changes_since
from offline_agent.agent.runtime.job import Ending, StopRun
from offline_agent.agent.runtime.run import Sitting, work_with
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands import from_record
from offline_agent.commands.script import Script, printed
from offline_agent.engine import Model
from offline_agent.engine.slot import ModelSlot
from offline_agent.recipes import questions, templates
from offline_agent.recipes.checking import in_order
from offline_agent.recipes.format import Recipe, Step
from offline_agent.recipes.items import as_text, items_of
from offline_agent.recipes.parameters import matching
from offline_agent.runs.events import Noted
from offline_agent.runs.result import Evidence
from offline_agent.units import parse_duration

# Hears of a step whose script was mended, with the new script.
OnRepair = Callable[[str, str], None]
# Hears of a step by its name when it starts and when it ends, then with its output or the reason.
OnStep = Callable[[str, Literal["running", "done", "skipped", "failed"], str], None]
Values = dict[str, Any]

_GOAL_STEPS = 30


class _StepError(Exception):
    pass


@dataclass
class Runner:
    recipe: Recipe
    run: Sitting
    steps: Stepper
    slot: ModelSlot
    on_repair: OnRepair | None
    on_step: OnStep
    _mended: dict[str, str] = field(default_factory=dict)
    _evidence: set[Evidence] = field(default_factory=set)

    def work(self, params: Values, check: Check | None) -> Ending:
        params = {name: self._found(name, value) for name, value in params.items()}
        results: Values = {}
        said: dict[str, str] = {}
        for name in in_order(self.recipe):
            step = self.recipe.steps[name]
            if skipped := [need for need in step.needs if need not in results]:
                self.run.emit(Noted(text=f"Skipped {name}, which needs {skipped[0]}."))
                self.on_step(name, "skipped", f"It needs {skipped[0]}.")
                continue
            values = {"params": params, "steps": {need: results[need] for need in step.needs}}
            self.on_step(name, "running", "")
            try:
                if done := self._step(name, step, values):
                    results[name], text = done
                    # What one step hands to another is not the answer.
                    said = {other: old for other, old in said.items() if other not in step.needs} | {name: text}
                self.on_step(name, "done" if done else "skipped", done[1] if done else f"{step.when} does not hold.")
            except (_StepError, templates.EvaluationError, questions.NoAnswerError) as error:
                self.on_step(name, "failed", str(error))
                return Ending("failed", f"The step {name} failed: {error}")
        if check and not (seen := check.run()).ok:
            return Ending("failed", f"The check does not pass: {seen.text[-2000:]}")
        answer = "\n".join(filter(None, said.values()))
        answer = answer or review.summary(changes_since(self.run, self.steps, self.steps.origin))
        return Ending("done", answer, self._evidence.pop() if len(self._evidence) == 1 else "none")

    def _found(self, name: str, value: Any) -> Any:
        """A path or a pattern, as it is in this folder."""
        kind, workspace = self.recipe.parameters[name].type, self.steps.workspace
        if kind not in ("path", "files") or (kind == "path" and (workspace.root / value).exists()):
            return value
        found = matching(value, workspace.files())
        if not found or (kind == "path" and len(found) > 1):
            raise StopRun("failed", f"There is no {value} in the folder: give another with -p {name}=..., or with -w.")
        return found if kind == "files" else found[0]

    def _step(self, name: str, step: Step, values: Values) -> tuple[Any, str] | None:
        """Its result for later steps, and that as text. None if its condition does not hold."""
        if not step.for_each:
            if self._holds(step, values):
                return self._once(name, step, values)
            self.run.emit(Noted(text=f"Skipped {name}: {step.when} does not hold."))
            return None
        results, lines = [], []
        items = items_of(step.for_each, values, self.steps, with_text=bool(step.ask))
        for number, item in enumerate(items, 1):
            label = item["path"] if step.for_each.files else f"{'row' if step.for_each.rows else 'item'} {number}"
            try:
                if not self._holds(step, values | {"item": item}):
                    continue
                result, text = self._once(name, step, values | {"item": item}, label)
            except (_StepError, templates.EvaluationError, questions.NoAnswerError) as error:
                raise _StepError(f"at {label}: {error}") from error
            kept = {key: item[key] for key in ("path", "name")} if step.for_each.files else item
            results.append({"item": kept, "result": result})
            lines += [f"{label}: {text}"] * bool(text)
            if step.ask:  # a question is no command, so nothing else shows it
                self.run.emit(Noted(text=f"[{number}/{len(items)}] {label}: {text}"))
        return results, "\n".join(lines)

    def _holds(self, step: Step, values: Values) -> bool:
        return not step.when or bool(templates.evaluate(step.when, values))

    def _once(self, name: str, step: Step, values: Values, label: str = "its input") -> tuple[Any, str]:
        evidence: Evidence = "none"
        if step.ask:
            answer = self._ask(step, values, label)
            done = answer, answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        elif step.goal:
            ending = self._goal(step, values)
            done, evidence = _parsed(ending.answer), ending.evidence
        else:
            done = _parsed(self._command(step, values) if step.command else self._script(name, step, values))
        self._evidence.add(evidence)
        return done

    def _script(self, name: str, step: Step, values: Values) -> str:
        code = self._mended.get(name, step.text)
        given = json.dumps({group: held for group, held in values.items() if held or group == "item"})
        script = Script(language="python" if step.python else "bash", code=code, values=given)
        ran = self.steps.run(script)
        if not ran.ok and not ran.refused and self.on_repair:
            from offline_agent.recipes.repair import mend

            self.run.emit(Noted(text=f"The step {name} failed, so the model is asked to mend it."))
            if mended := mend(script, step.description, ran.output, self.steps, self._decider(step)):
                ran, self._mended[name] = mended, mended.command["args"]["code"]
                self.on_repair(name, self._mended[name])
        if not ran.ok:
            raise _StepError(ran.output[-2000:])
        return printed(ran.output)

    def _command(self, step: Step, values: Values) -> str:
        args = {key: templates.render(v, values) if isinstance(v, str) else v for key, v in step.args.items()}
        try:
            command = from_record({"command": step.command, "args": args}, self.run.job.commands)
        except ValueError as error:
            raise _StepError(str(error)) from error
        if not (ran := self.steps.run(command)).ok:
            raise _StepError(ran.output[-2000:])
        return ran.output

    def _goal(self, step: Step, values: Values) -> Ending:
        from offline_agent.agent.loop import require_fit

        job = replace(self.run.job, goals=(templates.render(step.text, values),), check=step.check)
        model = self._model(step)
        require_fit(job, model)
        with self._budget(step):
            check = Check(job, step.check, self.steps, self.run.emit) if step.check else None
            ending = work_with(model)(replace(self.run, job=job, events=[]), self.steps, check)
        if ending.status != "done":
            raise _StepError(ending.answer)
        return replace(ending, evidence="checked") if check and check.is_evidence() else ending

    def _ask(self, step: Step, values: Values, label: str) -> Any:
        assert step.answer_schema and (step.input or step.for_each)
        text = as_text(step.for_each, values["item"]) if step.for_each and not step.input else ""
        if not (text := text or templates.render(step.input or "", values)).strip():
            self.run.emit(Noted(text=f"There is no text in {label}, so the model is not asked and the answer is null."))
            return None
        decider = self._decider(step)
        with self._budget(step):
            return questions.ask(decider, templates.render(step.text, values), step.answer_schema, text)

    def _budget(self, step: Step) -> AbstractContextManager[None]:
        seconds = parse_duration(step.max_time) if step.max_time else None
        return self.run.meter.within(step.max_steps or _GOAL_STEPS, seconds, step.max_tokens)

    def _model(self, step: Step) -> Model:
        job = self.run.job
        return self.slot.load(step.model or job.model, replace(job.engine, max_memory=job.budget.memory))

    def _decider(self, step: Step) -> Decider:
        return Decider(self.run.job, self._model(step), self.run.meter, self.run.person, self.run.emit)


def _parsed(output: str) -> tuple[Any, str]:
    text = output.strip()
    try:
        return json.loads(text), text
    except (ValueError, RecursionError):
        return text, text
