//! The methods that act.

use std::path::Path;

use super::Page;
use crate::action::click::{self, Purpose};
use crate::action::pipeline::Action;
use crate::action::pointer::{self, Gesture};
use crate::action::text_part::{self, Edit};
use crate::action::{dialog, drag, files, fill, keys, rows, scroll, select, toggle, upload};
use crate::{Button, Click, Contents, Drag, DropData, Locator, Outcome, Result, View};

impl Page {
    /// Clicks an element, once it is visible, still, enabled and not covered.
    pub async fn click(&self, target: impl Into<Locator>) -> Result<Outcome> {
        self.click_with(target, &Click::new()).await
    }

    /// Clicks with another button, several times, or with keys held.
    pub async fn click_with(&self, target: impl Into<Locator>, click: &Click) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(click::click(&action, &target, click, Purpose::Deciding)).await
    }

    /// Moves the mouse onto an element, and leaves it there.
    pub async fn hover(&self, target: impl Into<Locator>) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(click::hover(&action, &target)).await
    }

    /// Replaces what a field, editor or slider holds. Dates are `2031-03-09` and times `14:30`.
    ///
    /// A field that stays read-only, or that the value does not fit, is left as it was. One that
    /// shows the text in another form has taken it, and the outcome says what it
    /// [shows](Outcome::reshaped).
    pub async fn fill(&self, target: impl Into<Locator>, value: &str) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(fill::fill(&action, &target, value, false)).await
    }

    /// Like [`fill`](Self::fill), and then takes the focus away, as moving on in a form does. Many
    /// fields take their value only then, and some throw it away.
    pub async fn fill_and_leave(&self, target: impl Into<Locator>, value: &str) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(fill::fill(&action, &target, value, true)).await
    }

    /// Puts `text` in place of some words of a field or editor, and leaves the rest as it is. The
    /// words must be there just once.
    pub async fn replace_text(
        &self,
        target: impl Into<Locator>,
        words: &str,
        text: &str,
    ) -> Result<Outcome> {
        self.edit(target.into(), words, Edit::Replace(text)).await
    }

    /// Like [`replace_text`](Self::replace_text), and keeps the words.
    pub async fn insert_after(
        &self,
        target: impl Into<Locator>,
        words: &str,
        text: &str,
    ) -> Result<Outcome> {
        self.edit(target.into(), words, Edit::InsertAfter(text)).await
    }

    /// Selects some words of a field, an editor or any other text. They must be there just once.
    pub async fn select_text(&self, target: impl Into<Locator>, words: &str) -> Result<Outcome> {
        self.edit(target.into(), words, Edit::Select).await
    }

    /// All that a field, editor, terminal, grid or list holds, also where that is
    /// [partial](crate::State::Partial) in a snapshot.
    ///
    /// A code editor gets the focus, and its caret goes to the end. A list is scrolled through and
    /// back, for up to 10,000 rows or 60 s, which may retire the refs of its rows.
    pub async fn read_all(&self, target: impl Into<Locator>) -> Result<Contents> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        let read = async {
            Ok(match text_part::whole_text(&action, &target).await? {
                Some(text) => Contents::Text(text),
                None => Contents::Rows(rows::collect(&action, &action.find(&target).await?).await?),
            })
        };
        self.0.run(action.progress(), Box::pin(read)).await
    }

    /// Scrolls a list from its top until a [`View::find`] has a match in it, and says whether it has.
    /// Without one, the list is scrolled back, and it is an error if some of it could not be searched.
    pub async fn scroll_to_match(&self, list: impl Into<Locator>, view: &View) -> Result<bool> {
        let list = list.into();
        let action = Action::begin(&self.0).await;
        let search = async { rows::search(&action, &action.find(&list).await?, view).await };
        self.0.run(action.progress(), Box::pin(search)).await
    }

    /// Turns a checkbox, radio button or switch on or off, with a click if it needs one. If that
    /// opens a [dialog](Outcome::dialog), the answer decides, and nothing is read back.
    pub async fn check(&self, target: impl Into<Locator>, on: bool) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(toggle::check(&action, &target, on)).await
    }

    /// Chooses options by label or by value, in a `<select>` or an ARIA drop-down or list box.
    pub async fn select(
        &self,
        target: impl Into<Locator>,
        options: &[impl AsRef<str> + Sync],
    ) -> Result<Outcome> {
        let target = target.into();
        let options: Vec<&str> = options.iter().map(AsRef::as_ref).collect();
        let action = Action::begin(&self.0).await;
        action.run(select::select(&action, &target, &options)).await
    }

    /// Gives an element the keyboard focus.
    pub async fn focus(&self, target: impl Into<Locator>) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(keys::focus(&action, &target)).await
    }

    /// Presses a key or a chord where the focus is: `a`, `Enter`, `Control+Shift+Y`.
    pub async fn press(&self, chord: &str) -> Result<Outcome> {
        let action = Action::begin(&self.0).await;
        action.run(keys::press(&action, chord)).await
    }

    /// Types into an element key by key, after what it holds. A line break at the end is Enter,
    /// and any other only breaks the line. To replace a field's contents at once, use [`fill`](Self::fill).
    pub async fn type_text(&self, target: impl Into<Locator>, text: &str) -> Result<Outcome> {
        let target = Some(target.into());
        keys::type_text(&Action::begin(&self.0).await, target, text).await
    }

    /// Types key by key where the focus is.
    pub async fn type_at_focus(&self, text: &str) -> Result<Outcome> {
        keys::type_text(&Action::begin(&self.0).await, None, text).await
    }

    /// Puts text at the caret of the field or editor that has the focus, all at once.
    pub async fn insert_text(&self, text: &str) -> Result<Outcome> {
        let action = Action::begin(&self.0).await;
        action.run(keys::insert_text(&action, text)).await
    }

    /// Scrolls until all of an element is on screen, or the start of one that is too tall.
    pub async fn scroll_into_view(&self, target: impl Into<Locator>) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(scroll::into_view(&action, &target)).await
    }

    /// Scrolls an element, the box that fills it, or the nearest around it, by so many pixels; `"html"` is the page.
    /// It is an error when nothing moves.
    pub async fn scroll(
        &self,
        target: impl Into<Locator>,
        right: f64,
        down: f64,
    ) -> Result<Outcome> {
        let target = Some(target.into());
        let action = Action::begin(&self.0).await;
        action.run(scroll::by(&action, target, right, down)).await
    }

    /// Like [`scroll`](Self::scroll), for the page, or for the box or frame that holds its main
    /// content where the page itself does not scroll.
    pub async fn scroll_page(&self, right: f64, down: f64) -> Result<Outcome> {
        let action = Action::begin(&self.0).await;
        action.run(scroll::by(&action, None, right, down)).await
    }

    /// Drags one element onto the middle of another. A native drop that the page refuses is an
    /// error. A drag that the page builds from pointer events has no such answer, so check the diff.
    pub async fn drag(
        &self,
        source: impl Into<Locator>,
        destination: impl Into<Locator>,
    ) -> Result<Outcome> {
        self.drag_with(source, destination, &Drag::new()).await
    }

    /// Drags from a chosen point of one element, or to one of another.
    pub async fn drag_with(
        &self,
        source: impl Into<Locator>,
        destination: impl Into<Locator>,
        how: &Drag,
    ) -> Result<Outcome> {
        let source = source.into();
        let destination = destination.into();
        let action = Action::begin(&self.0).await;
        action.run(drag::drag(&action, &source, &destination, how)).await
    }

    /// Drops files or text on an element.
    pub async fn drop_on(&self, target: impl Into<Locator>, dropped: &DropData) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(drag::drop_from_outside(&action, &target, dropped)).await
    }

    /// Gives files to a file input, or to a button or label that opens a chooser.
    pub async fn upload(
        &self,
        target: impl Into<Locator>,
        paths: &[impl AsRef<Path> + Sync],
    ) -> Result<Outcome> {
        let target = target.into();
        let action = Action::begin(&self.0).await;
        action.run(upload::upload(&action, &target, files::existing(paths)?)).await
    }

    /// Answers the [file chooser](Self::file_chooser). No paths cancel it.
    pub async fn choose_files(&self, paths: &[impl AsRef<Path> + Sync]) -> Result<Outcome> {
        let action = Action::begin(&self.0).await;
        action.run(upload::choose(&action, files::existing(paths)?)).await
    }

    /// Closes the [file chooser](Self::file_chooser) without a choice.
    pub async fn cancel_file_chooser(&self) -> Result<Outcome> {
        self.choose_files(&[] as &[&Path]).await
    }

    /// Presses OK. A prompt gets `text`, or else keeps its default.
    pub async fn accept_dialog(&self, text: Option<&str>) -> Result<Outcome> {
        dialog::dialog(&Action::begin(&self.0).await, true, text).await
    }

    /// Presses Cancel.
    pub async fn dismiss_dialog(&self) -> Result<Outcome> {
        dialog::dialog(&Action::begin(&self.0).await, false, None).await
    }

    /// What has changed since the last snapshot or action, as the outcome of doing nothing.
    pub async fn changes(&self) -> Result<Outcome> {
        Action::begin(&self.0).await.conclude(Ok(())).await
    }

    /// Clicks at a point of the viewport, in CSS pixels, whatever is there.
    pub async fn mouse_click(&self, x: f64, y: f64, click: &Click) -> Result<Outcome> {
        let action = Action::begin(&self.0).await;
        action.run(pointer::click_at(&action, (x, y), click)).await
    }

    /// Drags from one point of the viewport to another, with the left button.
    pub async fn mouse_drag(&self, from: (f64, f64), to: (f64, f64)) -> Result<Outcome> {
        let action = Action::begin(&self.0).await;
        action.run(drag::drag_between(&action, from, to)).await
    }

    /// Moves the mouse to a point of the viewport.
    pub async fn mouse_move(&self, x: f64, y: f64) -> Result<Outcome> {
        self.gesture(Gesture::Move((x, y))).await
    }

    /// Presses a button where the mouse is. It stays down through moves and hovers, until
    /// [`mouse_up`](Self::mouse_up) or until the page is dropped.
    pub async fn mouse_down(&self, button: Button) -> Result<Outcome> {
        self.gesture(Gesture::Down(button)).await
    }

    /// Releases a button where the mouse is.
    pub async fn mouse_up(&self, button: Button) -> Result<Outcome> {
        self.gesture(Gesture::Up(button)).await
    }

    /// Turns the wheel where the mouse is, by so many pixels.
    pub async fn mouse_wheel(&self, right: f64, down: f64) -> Result<Outcome> {
        self.gesture(Gesture::Wheel(right, down)).await
    }

    async fn edit(&self, target: Locator, words: &str, edit: Edit<'_>) -> Result<Outcome> {
        let action = Action::begin(&self.0).await;
        action.run(text_part::edit(&action, &target, words, edit)).await
    }

    async fn gesture(&self, gesture: Gesture) -> Result<Outcome> {
        let action = Action::begin(&self.0).await;
        action.run(pointer::perform(&action, gesture)).await
    }
}
