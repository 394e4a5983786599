<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/hpcview">
    <file>opaque.css</file>
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">ui/shortcuts.ui</file>
    <file>ui/derive-dialog.ui</file>
    <file>ui/export-button.ui</file>
    <file>ui/column-chooser.ui</file>
    <file>ui/filter-editor.ui</file>
    <file>ui/find-bar.ui</file>
    <file>ui/legend.ui</file>
    <file>ui/metric-pane.ui</file>
    <file>ui/profile-page.ui</file>
    <file>ui/run-tab.ui</file>
    <file>ui/search-box.ui</file>
    <file>ui/selection-bar.ui</file>
    <file>ui/source-pane.ui</file>
    <file>ui/sql-page.ui</file>
    <file>ui/timeline-view.ui</file>
    <file>ui/window.ui</file>
    <file>icons/scalable/actions/hv-columns-symbolic.svg</file>
    <file>icons/scalable/actions/hv-filter-symbolic.svg</file>
    <file>icons/scalable/actions/hv-flatten-symbolic.svg</file>
    <file>icons/scalable/actions/hv-hot-path-symbolic.svg</file>
    <file>icons/scalable/actions/hv-pane-above-symbolic.svg</file>
    <file>icons/scalable/actions/hv-pane-left-symbolic.svg</file>
    <file>icons/scalable/actions/hv-pane-right-symbolic.svg</file>
    <file>icons/scalable/actions/hv-profile-symbolic.svg</file>
    <file>icons/scalable/actions/hv-messages-symbolic.svg</file>
    <file>icons/scalable/actions/hv-sql-symbolic.svg</file>
    <file>icons/scalable/actions/hv-timeline-symbolic.svg</file>
    <file>icons/scalable/actions/hv-unflatten-symbolic.svg</file>
    <file>icons/scalable/apps/org.hpcview.Hpcview.svg</file>
  </gresource>
</gresources>
