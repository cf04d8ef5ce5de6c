//! What lessons and examples set a form with.

use flopsheet_core::{Field, LengthsPreset, ModelPreset};

use super::{Form, LengthsInput};

impl Form {
    pub(crate) fn use_model(&mut self, id: &str) {
        ModelPreset::all()
            .iter()
            .filter(|preset| preset.id == id)
            .for_each(|preset| self.set_model(preset.text().into()));
    }

    pub(crate) fn use_preset_lengths(&mut self, id: &str) {
        LengthsPreset::find(id).into_iter().for_each(|preset| self.pick_lengths(preset));
    }

    pub(crate) fn use_lengths(&mut self, field: Field, text: &str) {
        self.set_lengths(field, LengthsInput::Text(text.into()));
    }

    pub(crate) fn type_all(&mut self, texts: &[(&str, &str)]) {
        texts.iter().for_each(|&(id, text)| self.type_in(id, text));
    }
}
