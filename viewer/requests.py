"""What a scene can ask of the window, with `controls.ask(name, request)`."""

from viewer.scene.requests import FindDraft, KeepDraft, Keys, Remember, Save, Screen, TakeDraft

__all__ = ["FindDraft", "KeepDraft", "Keys", "Remember", "Save", "Screen", "TakeDraft"]
