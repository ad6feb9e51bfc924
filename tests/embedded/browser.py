"""A Qt WebEngine view, which stands for the Chromium inside an app. Usage: browser.py PORT"""

import os
import sys

from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["QTWEBENGINE_REMOTE_DEBUGGING"] = f"127.0.0.1:{sys.argv[1]}"
os.environ["QTWEBENGINE_CHROMIUM_FLAGS"] = "--disable-gpu --site-per-process --no-proxy-server"
if os.geteuid() == 0:
    os.environ["QTWEBENGINE_DISABLE_SANDBOX"] = "1"

app = QApplication(["browser"])
view = QWebEngineView()
view.resize(1280, 720)
view.load("about:blank")
view.show()
app.exec()
