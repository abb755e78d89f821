"""Code actions: fixes, refactorings, suppressions, and the offer to verify."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

from lsprotocol import types as lsp

from cudalint.api.editing.changing import replacements_for, safe_fixes
from cudalint.api.editing.offering import fixes_of, refactorings_at
from cudalint.api.editing.silencing import silencing
from cudalint.api.editing.values import Choice, Gain, Offer, Replacements
from cudalint.api.report import Diagnostic
from cudalint.errors import CudalintError
from cudalint.server import translating
from cudalint.server.documents import Document
from cudalint.server.predictions import Predictions
from cudalint.server.session import Session
from cudalint.server.titles import title_of

Result = TypeVar("Result")

QUICK_FIX = "quickfix"
REFACTOR = "refactor.rewrite"
FIX_ALL = "source.fixAll.cudalint"
VERIFY = "source.verify.cudalint"
VERIFY_COMMAND = "cudalint.verify"


class Abilities(NamedTuple):
    """The client's."""

    resolves: bool = False
    shows_disabled: bool = False
    takes_versions: bool = False


class OutdatedError(Exception):
    """The text is no longer what the request was made for."""


class Actions:
    def __init__(self, session: Session, abilities: Abilities) -> None:
        self._session = session
        self._abilities = abilities
        self._predictions = Predictions(session)
        self._results: dict[object, object] = {}
        self._results_at = -1

    async def at(self, document: Document, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        only, text = params.context.only, document.text
        lines = range(params.range.start.line + 1, params.range.end.line + 2)
        found = [x for x in document.shown or () if x.line < lines.stop and x.end_line >= lines[0]]
        lists_verifiable = bool(only) and _is_wanted(VERIFY, only) and "source" not in (only or ())
        fixes, refactorings, actions = [], [], []
        if _is_wanted(QUICK_FIX, only) or lists_verifiable:
            fixes = await self._fixes(document, found)
        if _is_wanted(REFACTOR, only) or lists_verifiable:
            refactorings = await self._refactorings(document, lines[0])
        listed = fixes * _is_wanted(QUICK_FIX, only) + refactorings * _is_wanted(REFACTOR, only)
        gains = await self._predictions.gains(document, listed)
        if _is_wanted(QUICK_FIX, only):
            actions += [self._of_offer(document, each, QUICK_FIX, gains) for each in fixes]
            actions += self._verifying(document, fixes, QUICK_FIX)
            actions += self._silencing(document, found)
        if _is_wanted(REFACTOR, only):
            actions += [self._of_offer(document, each, REFACTOR, gains) for each in refactorings]
        if lists_verifiable:
            actions += self._verifying(document, [*fixes, *refactorings], VERIFY)
        if only and _is_wanted(FIX_ALL, only):
            title = "Apply all of cudalint's safe fixes"
            actions.append(lsp.CodeAction(title, FIX_ALL, data=_data(document, None)))
        if not self._abilities.resolves:
            actions = [await self._resolved_now(each) for each in actions]
        if document.text is not text:
            raise OutdatedError
        return [each for each in actions if not each.disabled or self._abilities.shows_disabled]

    async def resolved(self, action: lsp.CodeAction) -> lsp.CodeAction:
        if action.data and not action.disabled:
            action.edit = await self.edit_for(*self.subject_of(action.data))
        return action

    def subject_of(self, data: Any) -> tuple[Document, Choice | None]:
        """From what `_data` gave the client."""
        try:
            document, version = self._session.documents.get(data["uri"]), data["version"]
            choice = data["spec"] and Choice(str(data["kernel"]), int(data["line"]), data["spec"])
        except (KeyError, TypeError, ValueError):
            raise CudalintError(
                "these are not the arguments of one of cudalint's actions"
            ) from None
        if not document or document.text.version != version:
            raise OutdatedError
        return document, choice or None

    async def edit_for(self, document: Document, choice: Choice | None) -> lsp.WorkspaceEdit:
        """With no `choice`, that of all the safe fixes."""
        if choice:
            return self._edit(document, await self._run(replacements_for, document, choice))
        return self._edit(document, await self._run(safe_fixes, document))

    async def _resolved_now(self, action: lsp.CodeAction) -> lsp.CodeAction:
        try:
            return await self.resolved(action)
        except CudalintError as error:
            action.disabled = lsp.CodeActionDisabled(str(error))
            return action

    async def _fixes(self, document: Document, found: Sequence[Diagnostic]) -> list[Offer]:
        """One for each rewrite, with all of the findings that ask for it."""
        by_place = {(x.kernel, x.rule, x.line, x.column): x for x in found}
        offers: dict[Choice, Offer] = {}
        for kernel in dict.fromkeys(each.kernel for each in found):
            lines = frozenset(each.line for each in found if each.kernel == kernel)
            for offer in await self._run(fixes_of, document, kernel, lines):
                [own] = offer.fixes
                if shown := by_place.get((own.kernel, own.rule, own.line, own.column)):
                    first = offers.get(offer.choice, offer._replace(fixes=()))
                    offers[offer.choice] = first._replace(fixes=(*first.fixes, shown))
        return list(offers.values())

    async def _refactorings(self, document: Document, line: int) -> list[Offer]:
        for name, reading in document.readings.items():
            for status, lines, _ in reading.headings:
                if line in lines:
                    return await self._run(refactorings_at, document, name, status.line, line)
        return []

    def _of_offer(
        self, document: Document, offer: Offer, kind: str, gains: Mapping[int, Gain | None]
    ) -> lsp.CodeAction:
        is_warning = any(each.severity != "hint" for each in offer.fixes)
        return lsp.CodeAction(
            title_of(offer, gains.get(offer.digest)) + " (unsafe)" * bool(offer.assumptions),
            kind,
            diagnostics=self._translated(document, offer.fixes) or None,
            is_preferred=(is_warning and not offer.assumptions) or None,
            disabled=lsp.CodeActionDisabled(offer.refusal) if offer.refusal else None,
            data=_data(document, offer.choice) | {"assumptions": list(offer.assumptions)},
        )

    def _verifying(
        self, document: Document, offers: Sequence[Offer], kind: str
    ) -> list[lsp.CodeAction]:
        actions = {}
        for offer in offers if self._session.preferences.allow_verify else ():
            title = f"Verify this rewrite: {offer.title.partition(';')[0]}"
            data = _data(document, offer.choice) | {"assumptions": list(offer.assumptions)}
            command = lsp.Command(title, VERIFY_COMMAND, arguments=[data])
            if not offer.refusal:
                actions[title] = lsp.CodeAction(title, kind, command=command)
        return list(actions.values())

    def _silencing(self, document: Document, found: Sequence[Diagnostic]) -> list[lsp.CodeAction]:
        return [
            lsp.CodeAction(
                f"Silence {rule} on line {line}",
                QUICK_FIX,
                diagnostics=self._translated(document, [each]),
                edit=self._edit(
                    document, {document.path: [silencing(document.text.data, line, rule)]}
                ),
            )
            for (line, rule), each in {(x.line, x.rule): x for x in found}.items()
        ]

    def _translated(self, document: Document, found: Sequence[Diagnostic]) -> list[lsp.Diagnostic]:
        opened = {each.path: each for each in self._session.documents.values()}
        return [translating.diagnostic(each, document.text, opened) for each in found]

    def _edit(self, document: Document, replacements: Replacements) -> lsp.WorkspaceEdit:
        opened = [*self._session.documents.values(), document]
        units, is_versioned = document.text.units, self._abilities.takes_versions
        return translating.workspace_edit(replacements, opened, units, is_versioned=is_versioned)

    async def _run(
        self, job: Callable[..., Result], document: Document, *arguments: object
    ) -> Result:
        """Clients ask again at each move of the cursor, so results are kept until any change."""
        session, key = self._session, (job, document.uri, arguments)
        if self._results_at != session.changes:
            self._results, self._results_at = {}, session.changes
        results, snapshot = self._results, session.snapshot(document)
        if key not in results:
            results[key] = await session.patient.run(partial(job, snapshot, *arguments))
        if snapshot.buffers != session.snapshot(document).buffers:
            raise OutdatedError
        return cast(Result, results[key])


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(f"{kind}.".startswith(f"{each}.") or not each for each in _texts(only))


def _texts(kinds: Sequence[str]) -> list[str]:
    return [each.value if isinstance(each, lsp.CodeActionKind) else each for each in kinds]


def _data(document: Document, choice: Choice | None) -> dict[str, object]:
    own = choice._asdict() if choice else {"spec": None}
    return {"uri": document.uri, "version": document.text.version, **own}
