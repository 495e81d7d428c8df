# Probe grammar v1, against the practice app. Try it with:
#
#   ctfscore run --rubric examples/tutorial --start 'ctfscore demo --app 127.0.0.1:$PORT --fixed greeting-xss'
#
# A challenge is solved when all of its probes pass, in order.
target: notes # the file's name

challenges:
  - id: greeting-xss # solves are stored under this, so renaming it resets them
    name: The greeting reflects no markup
    points: 2 # 1 when left out
    probes:
      # First show that the feature works. Without this probe, deleting the page would earn the point.
      - request: { method: GET, path: /hello?name=reader }
        expect: { status: 200, bodyIncludes: "Hello, reader" }
      # Then assert the fix. The range lets the app either escape the payload or refuse it.
      - request: { method: GET, path: "/hello?name=<script>alert(1)</script>" }
        expect: { status: [200, 499], bodyMissing: "<script>alert(1)</script>" }

  - id: open-redirect
    name: Links lead only within the site
    probes:
      - request: { method: GET, path: /go?to=/hello }
        expect: { status: [300, 399] }
      - request: { method: GET, path: "/go?to=https://elsewhere.invalid" }
        expect: { status: [400, 499] }
