IN_ROS := scripts/in-ros

.PHONY: demo test tools lint weights clean

demo:
	$(IN_ROS) python -c "from gasleak_ros.nodes.demo import main; main()"

test: lint
	$(IN_ROS) python -m pytest

lint: tools
	$(IN_ROS) python -m ruff check .
	$(IN_ROS) python -m ruff format --check .
	$(IN_ROS) python -m mypy
	$(IN_ROS) lint-imports --no-cache

tools:
	$(IN_ROS) python -m pip install --quiet -r test/requirements.txt
	command -v chromium || { apt-get update && apt-get install -y chromium; } \
		|| echo "Without Chromium, the report's browser test will be skipped."

weights: tools
	$(IN_ROS) python -m gasleak_ros.training

clean:
	rm -rf .ros build dist *.egg-info
