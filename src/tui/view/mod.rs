//! Pure views: the state goes in, and a frame comes out.

mod bars;
mod canvas;
mod dashboard;
pub mod layout;
mod lists;
mod overlays;
mod page;
mod sheet;
mod shelf;

pub use bars::hint_at;
use canvas::Canvas;
pub use canvas::Frame;

use super::app::{App, Screen};

pub fn draw(app: &App) -> Frame {
    let mut canvas = Canvas::new(app.shell.area, &app.shell.look);
    match &app.screen {
        Screen::Shelf(shelf) => shelf::draw(&mut canvas, shelf, app.shell.area),
        Screen::Desk(desk) => {
            let places = desk.layout(&app.shell);
            bars::header(&mut canvas, app, desk, &places);
            lists::cursor(&mut canvas, desk, &places);
            lists::queue(&mut canvas, desk, &places);
            dashboard::gates(&mut canvas, desk, &places);
            dashboard::deltas(&mut canvas, desk, &places);
            page::draw(&mut canvas, app, desk, &places);
        }
    }
    bars::footer(&mut canvas, app);
    if let Some(overlay) = app.shell.overlays.last() {
        overlays::draw(&mut canvas, overlay, app.shell.area);
    }
    canvas.finish()
}
