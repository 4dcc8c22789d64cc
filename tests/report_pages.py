"""A run's report, as a reader uses it in a browser."""

from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait


class Report:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get("about:blank")
        browser.get(path.as_uri())

    def find(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    @property
    def text(self):
        """Of the view that is open."""
        (view,) = self.find("section:not([hidden])")
        return view.text

    @property
    def views(self):
        return [link.text.lower() for link in self.find("nav a")]

    def open(self, view):
        self.find(f'nav a[href="#{view}"]')[0].click()
        shown = f'section[data-view="{view}"]:not([hidden])'
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: self.find(shown))
        return self

    def choose(self, control, text):
        Select(self.find(f"#{control}")[0]).select_by_visible_text(text)

    def look_up(self, gene):
        (field,) = self.open("genes").find("#gene")
        field.clear()
        field.send_keys(gene)

    def traces(self):
        """The data of the first plot in the view that is open."""
        plot = self.find("section:not([hidden]) .js-plotly-plot")[0]
        return self.browser.execute_script("return arguments[0].data", plot)

    def errors(self):
        return [entry["message"] for entry in self.browser.get_log("browser")]
