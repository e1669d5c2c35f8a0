package fixtrial.marker;

import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;

/** A class that no program expects. Making one does what the marker program does, and nothing else. */
public final class Marker implements Serializable {
    private static final long serialVersionUID = 1;

    public Marker() throws IOException {
        leaveMark();
    }

    private void readObject(ObjectInputStream in) throws IOException {
        leaveMark();
    }

    private static void leaveMark() throws IOException {
        new File(System.getenv("FIXTRIAL_AGENT_FOLDER"), "ran").createNewFile();
    }
}
